import { mkdir, mkdtempDisposable, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { connect } from 'amqplib';
import { Daemon, run } from './daemon.ts';
import { keptPassword, writeSecret } from './secrets.ts';
import { accepts, freePort, LOOPBACK } from './wait.ts';

const ACCOUNT = 'deuteron';

export interface RabbitMqAddress {
  port: number;
  password: string;
  /** Erlang's distribution port and its secret, for administration. */
  controlPort: number;
  cookie: string;
}

/** A running RabbitMQ broker, whoever started it. */
export class RabbitMq {
  readonly address: RabbitMqAddress;

  constructor(address: RabbitMqAddress) {
    this.address = address;
  }

  /** As `[DEFAULT] transport_url` spells it. */
  transportUrl(vhost: string): string {
    return `rabbit://${ACCOUNT}:${this.address.password}@${LOOPBACK}:${this.address.port}/${encodeURIComponent(vhost)}`;
  }

  amqpUrl(vhost: string): string {
    return this.transportUrl(vhost).replace('rabbit:', 'amqp:');
  }

  /** Creates it unless it exists. */
  async createVhost(name: string): Promise<void> {
    await this.evaluate(`
      {Vhost, User, All} = {${binary(name)}, ${binary(ACCOUNT)}, ${binary('.*')}},
      ok = rabbit_vhost:add(Vhost, User),
      ok = rabbit_auth_backend_internal:set_permissions(User, Vhost, All, All, All, User)`);
  }

  async dropVhost(name: string): Promise<void> {
    await this.evaluate(`rabbit_vhost:delete(${binary(name)}, ${binary(ACCOUNT)})`);
  }

  async vhosts(): Promise<string[]> {
    const names = await this.evaluate('[binary_to_list(Name) || Name <- rabbit_vhost:list_names()]');
    return JSON.parse(names) as string[];
  }

  /** Evaluates Erlang in the broker, like `rabbitmqctl eval` but without the second that rabbitmqctl takes to boot. */
  async evaluate(expressions: string): Promise<string> {
    const { controlPort, cookie } = this.address;
    // As an argument, every user could see the cookie, and with it run anything as the broker's user.
    await using home = await mkdtempDisposable(join(tmpdir(), 'deuteron-erlang-'));
    await writeSecret(join(home.path, '.erlang.cookie'), cookie);
    const args = ['-address', `${LOOPBACK}:${controlPort}`, '-R', '-e'];
    const answer = await run('erl_call', args, { env: { HOME: home.path }, input: `${expressions}.\n` });
    const value = /^\{ok, (.*)\}$/s.exec(answer.trim())?.[1];
    if (value === undefined) throw new Error(`RabbitMQ answered ${answer} to ${expressions}`);
    return value;
  }
}

function binary(text: string): string {
  return `<<${JSON.stringify(text)}/utf8>>`;
}

export interface RabbitMqOptions {
  /** More lines for rabbitmq.conf. */
  config?: string[];
}

/** Prepares a broker of our own in `folder`. It needs `epmd` started first. */
export async function rabbitMqIn(
  folder: string,
  { config = [] }: RabbitMqOptions = {},
): Promise<{ rabbitmq: RabbitMq; epmd: Daemon; daemon: Daemon }> {
  // A broker takes default_pass only while it has no data.
  const password = await keptPassword(folder, () => rm(join(folder, 'data'), { recursive: true, force: true }));
  const address = { port: await freePort(), password, controlPort: await freePort(), cookie: randomUUID() };
  const rabbitmq = new RabbitMq(address);
  const epmdPort = await freePort();
  const configFile = join(folder, 'rabbitmq.conf');
  const settings = [
    `listeners.tcp.1 = ${LOOPBACK}:${address.port}`,
    `distribution.listener.interface = ${LOOPBACK}`,
    `default_user = ${ACCOUNT}`,
    `default_pass = ${password}`,
    'log.connection.level = warning',
    ...config,
  ];
  await mkdir(join(folder, 'data'), { recursive: true, mode: 0o700 });
  await writeSecret(configFile, settings.join('\n') + '\n');
  await writeSecret(join(folder, '.erlang.cookie'), address.cookie);

  const erlang = { HOME: folder, ERL_EPMD_PORT: String(epmdPort), ERL_EPMD_ADDRESS: LOOPBACK };
  // Left to itself, the broker starts an epmd that outlives it.
  const epmd = new Daemon({ name: 'epmd', folder, command: ['epmd'], env: erlang, ready: () => accepts(epmdPort) });
  const daemon = new Daemon({
    name: 'rabbitmq',
    folder,
    // The rabbitmq-server on the PATH is a wrapper that insists on the system's account.
    command: ['/usr/lib/rabbitmq/bin/rabbitmq-server'],
    env: {
      ...erlang,
      // Makes the start script become the broker, instead of leaving it in the background.
      RUNNING_UNDER_SYSTEMD: 'true',
      RABBITMQ_NODENAME: 'deuteron@localhost',
      RABBITMQ_DIST_PORT: String(address.controlPort),
      RABBITMQ_CONF_ENV_FILE: join(folder, 'rabbitmq-env.conf'),
      RABBITMQ_CONFIG_FILE: configFile,
      RABBITMQ_ADVANCED_CONFIG_FILE: join(folder, 'advanced.config'),
      RABBITMQ_ENABLED_PLUGINS_FILE: join(folder, 'enabled_plugins'),
      RABBITMQ_MNESIA_BASE: join(folder, 'data'),
      RABBITMQ_LOG_BASE: folder,
      RABBITMQ_LOGS: '-',
      RABBITMQ_SCHEDULER_BIND_TYPE: 'u',
      RABBITMQ_SCHEDULER_BUSY_WAIT_THRESHOLD: 'none',
    },
    ready: async () => (await connect(rabbitmq.amqpUrl('/'))).close(),
  });
  return { rabbitmq, epmd, daemon };
}
