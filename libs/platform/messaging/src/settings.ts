import { readFileSync } from 'node:fs';
import { createSecureContext } from 'node:tls';
import {
  messageOf,
  oldestTlsVersion,
  trustedAuthorities,
  type Config,
  type OptionsClass,
} from '@deuteron/platform/runtime';
import { credentials, type Options, type SocketOptions } from 'amqplib';
import { RabbitOptions } from './options.js';
import { parseTransportUrl } from './transport-url.js';

/** oslo.messaging's options that tune only its own client. */
const TUNING =
  /^(kombu_(?!ssl)\w+|rabbit_(retry_\w+|interval_max)|heartbeat_(rate|in_pthread)|\w*conn_pool_\w+|direct_mandatory_flag|enable_cancel_on_failover|use_queue_manager|hostname|processname|ssl_enforce_fips_mode)$/;

/** All that one transport URL and `[oslo_messaging_rabbit]` say about a cluster of brokers. */
export interface BrokerSettings {
  addresses: Options.Connect[];
  socket: SocketOptions;
  rabbit: RabbitOptions;
}

export function brokerSettings(config: Config, source: OptionsClass<{ transport_url?: string }>): BrokerSettings {
  const configured = config.get(RabbitOptions);
  const { transport_url = '' } = config.get(source);
  try {
    const { brokers, vhost, query } = parseTransportUrl(transport_url);
    const rabbit = withOverrides(configured, query);
    const common = {
      protocol: rabbit.ssl ? 'amqps' : 'amqp',
      vhost: encodeURIComponent(vhost),
      // amqplib gives up after two to three silent intervals.
      heartbeat: Math.ceil(rabbit.heartbeat_timeout_threshold / 3),
    };
    return { addresses: brokers.map((broker) => ({ ...broker, ...common })), socket: socketOptions(rabbit), rabbit };
  } catch (error) {
    throw config.invalid(source, 'transport_url', `cannot be used: ${messageOf(error)}`);
  }
}

function withOverrides(configured: RabbitOptions, query: URLSearchParams): RabbitOptions {
  for (const name of query.keys()) {
    if (!Object.hasOwn(new RabbitOptions(), name) && !TUNING.test(name)) {
      // What does not look like a name may be a part of a password.
      throw new SyntaxError(
        `${/^[\w-]+$/.test(name) ? `its parameter ${name}` : 'one of its parameters'} is not an option of [oslo_messaging_rabbit]`,
      );
    }
    if (new Set(query.getAll(name)).size > 1) throw new SyntaxError(`its parameter ${name} has two values`);
  }
  const overrides = Object.entries(new RabbitOptions()).flatMap(([name, example]: [string, unknown]) => {
    const text = query.get(name);
    return text ? [[name, convert(name, text, example)] as const] : [];
  });
  return Object.assign(new RabbitOptions(), configured, Object.fromEntries(overrides));
}

function convert(name: string, text: string, example: unknown): string | number | boolean {
  if (typeof example === 'string') return text;
  if (typeof example === 'number' && /^\d+$/.test(text)) return Number(text);
  if (typeof example === 'boolean' && /^(true|yes|on|1)$/i.test(text)) return true;
  if (typeof example === 'boolean' && /^(false|no|off|0)$/i.test(text)) return false;
  throw new SyntaxError(`its parameter ${name} must be a ${typeof example}`);
}

function socketOptions(rabbit: RabbitOptions): SocketOptions {
  const options: SocketOptions = { noDelay: true };
  if (rabbit.rabbit_login_method === 'EXTERNAL') options.credentials = credentials.external();
  if (!rabbit.ssl) return options;
  const { ssl_ca_file, ssl_cert_file, ssl_key_file, ssl_version } = rabbit;
  options.rejectUnauthorized = true;
  options.secureContext = createSecureContext({
    ca: trustedAuthorities(ssl_ca_file),
    minVersion: oldestTlsVersion(ssl_version),
    ...(ssl_cert_file && { cert: readFileSync(ssl_cert_file), key: readFileSync(ssl_key_file || ssl_cert_file) }),
  });
  if (!rabbit.ssl_enforce_hostname_verification) options.checkServerIdentity = () => undefined;
  return options;
}
