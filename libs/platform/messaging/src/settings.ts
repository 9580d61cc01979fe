import { readFileSync } from 'node:fs';
import { messageOf, type Config, type OptionsClass } from '@deuteron/platform/runtime';
import { credentials, type Options, type SocketOptions } from 'amqplib';
import { RabbitOptions } from './options.js';
import { parseTransportUrl } from './transport-url.js';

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
  if (rabbit.ssl_ca_file) options.ca = readFileSync(rabbit.ssl_ca_file);
  if (rabbit.ssl_cert_file) {
    options.cert = readFileSync(rabbit.ssl_cert_file);
    options.key = readFileSync(rabbit.ssl_key_file || rabbit.ssl_cert_file);
  }
  if (!rabbit.ssl_enforce_hostname_verification) options.checkServerIdentity = () => undefined;
  return options;
}
