import { Cloud, type CloudSpec } from '../../../tools/cloud/cloud.ts';
import { type Daemon, startAll } from '../../../tools/cloud/daemon.ts';
import { merge, type Settings } from '../../../tools/cloud/settings.ts';
import { eventually } from '../../../tools/cloud/wait.ts';
import { Keystone } from '../stand-ins/keystone.ts';
import { Nova } from '../stand-ins/nova.ts';
import { Bus } from './bus.ts';
import { Logs } from './logs.ts';
import * as resources from './resources.ts';
import { createSchema } from './schema.ts';

/** northd and the full diff work harder as a cloud fills up; past this size a new cloud is cheaper. */
const MAX_NETWORKS_FOR_REUSE = 60;
const DIFF_TIMEOUT_MS = 10_000;

export interface StageOptions extends Pick<CloudSpec, 'chassis' | 'services' | 'clustered' | 'direct' | 'ovn'> {
  /** Options over the usual neutron.conf. */
  config?: Settings;
  /** Files to put beside neutron.conf, such as `policy.yaml`. */
  files?: Record<string, string>;
  /** Statements to load in place of the schema. The test upgrades the database itself, so name no `services`. */
  sqlDump?: string;
  /** A MariaDB that the test may break, at the price of a few seconds. A list holds more arguments for mariadbd. */
  ownMariaDb?: boolean | string[];
  /** A Galera cluster of three in MariaDB's place. The services use the first of `cloud.database.nodes`. */
  galera?: boolean;
  /** A RabbitMQ that the test may break, at the price of several seconds. A list holds more lines for rabbitmq.conf. */
  ownRabbitMq?: boolean | string[];
}

type Lease<Kind extends 'folder' | 'database' | 'vhost'> = Awaited<ReturnType<(typeof resources)[Kind]>>;

/** A cloud with all that surrounds it in a test: its database, its vhost, Keystone and Nova. */
export class Stage {
  readonly keystone = new Keystone();
  readonly nova = new Nova(this.keystone);
  readonly logs = new Logs(() => this.cloud.services);
  cloud: Cloud;
  database: Lease<'database'>;
  vhost: Lease<'vhost'>;
  bus: Bus;
  stopped = false;
  leftBroken = false;
  #lastNumber = 100;
  #failed = false;
  readonly #reported = new Set<string>();

  static async start(options: StageOptions): Promise<Stage> {
    const stage = new Stage();
    try {
      await stage.#start(options);
    } catch (error) {
      await stage[Symbol.asyncDispose]();
      throw error;
    }
    return stage;
  }

  async #start({
    config = {},
    files = {},
    ownMariaDb,
    galera,
    ownRabbitMq,
    sqlDump,
    ...spec
  }: StageOptions): Promise<void> {
    await startAll([
      { start: resources.built },
      { start: async () => (this.database = await resources.database({ ownServer: ownMariaDb, galera })) },
      { start: async () => (this.vhost = await resources.vhost({ ownServer: ownRabbitMq })) },
      this.keystone,
      this.nova,
    ]);
    this.keystone.catalog.compute = this.nova.url;
    this.bus = new Bus(this.vhost.amqpUrl);
    const { path: folder } = await resources.folder(files);
    this.cloud = await Cloud.prepare({ direct: true, ...spec, folder, config: merge(this.#surroundings(), config) });
    if (sqlDump) await this.database.mariadb.load(this.database.name, sqlDump);
    else await (galera ? this.cloud.deuteron('db', 'upgrade') : createSchema(this.cloud, this.database));
    await this.cloud.start();
    await this.untilChassisAreKnown();
  }

  #surroundings(): Settings {
    return {
      DEFAULT: { auth_strategy: 'keystone', transport_url: this.vhost.transportUrl },
      database: { connection: this.database.url },
      keystone_authtoken: { www_authenticate_uri: this.keystone.url, ...this.keystone.account('neutron') },
      nova: this.keystone.account('nova'),
      oslo_messaging_notifications: { driver: 'messagingv2' },
    };
  }

  /** Ports can be bound only to chassis that agent-liveness has recorded. */
  async untilChassisAreKnown(): Promise<void> {
    if (!this.#runs('agent-liveness') || this.cloud.chassis.length === 0) return;
    const running = this.cloud.chassis.filter(({ controller }) => controller.state === 'running');
    await eventually(async () => {
      const rows = await this.database.sql('SELECT hostname FROM deuteron_chassis WHERE alive');
      const unknown = running.find(({ host }) => !rows.some(({ hostname }) => hostname === host));
      if (unknown) throw new Error(`agent-liveness has not recorded ${unknown.host}`);
    });
  }

  #runs(app: string): boolean {
    return this.cloud.services.some((service) => service.app === app);
  }

  /** A number that this cloud has not handed out before, for VLANs and address ranges. */
  nextNumber(): number {
    return ++this.#lastNumber;
  }

  /** Waits until the outbox has nothing left for the given destinations, or for any. */
  async drained(...destinations: string[]): Promise<void> {
    await eventually(async () => {
      const rows = await this.database.sql('SELECT destination, items FROM deuteron_outbox');
      const waiting = rows.filter((row) => destinations.length === 0 || destinations.includes(row.destination));
      if (waiting.length > 0) throw new Error(`The outbox still holds ${JSON.stringify(waiting).slice(0, 2000)}`);
    });
  }

  /** What the translator would still change in Northbound, or cannot translate. */
  async plan(): Promise<unknown[]> {
    return (await this.bus.call('deuteron-translator', 'plan')).entries;
  }

  /** Throws unless nothing has crashed, the translator has caught up, and Northbound is what SQL asks for. */
  async verify(): Promise<void> {
    if (this.stopped || this.leftBroken) return;
    try {
      const crashed = this.#daemons.filter(({ state }) => state === 'crashed');
      if (crashed.length > 0) throw new Error(`Crashed: ${crashed.map(({ name }) => name).join(', ')}`);
      if (!this.#runs('ovn-translator')) return;
      await this.#expectNoKeyLeft();
      await this.#expectEmptyPlan();
    } catch (error) {
      this.#failed = true;
      throw error;
    }
  }

  /** Keys that stay are removed, so that they fail one test and not every later one. */
  async #expectNoKeyLeft(): Promise<void> {
    try {
      await this.drained('ovn');
    } catch (error) {
      await this.database.sql("DELETE FROM deuteron_outbox WHERE destination = 'ovn'");
      throw error;
    }
  }

  /** Each difference is reported once, for the same reason. */
  async #expectEmptyPlan(): Promise<void> {
    let differences: string[] = [];
    const compare = async () => {
      differences = (await this.plan())
        .map((entry) => JSON.stringify(entry))
        .filter((entry) => !this.#reported.has(entry));
      if (differences.length > 0) throw new Error(`Northbound differs from SQL:\n${differences.join('\n')}`);
    };
    try {
      await eventually(compare, { timeoutMs: DIFF_TIMEOUT_MS });
    } finally {
      for (const difference of differences) this.#reported.add(difference);
    }
  }

  async isFitForReuse(): Promise<boolean> {
    if (this.#failed || this.leftBroken || this.#daemons.some(({ state }) => state !== 'running')) return false;
    const [{ networks }] = await this.database.sql('SELECT COUNT(*) AS networks FROM networks');
    return networks <= MAX_NETWORKS_FOR_REUSE;
  }

  /** Open connections would keep a worker from exiting after its last file. They open again when they are used. */
  async disconnect(): Promise<void> {
    await Promise.all([this.database.disconnect(), this.bus.disconnect()]);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this.stopped) return;
    this.stopped = true;
    await Promise.all(this.cloud?.daemons.map((daemon) => daemon.kill()) ?? []);
    await Promise.all([this.keystone.stop(), this.nova.stop(), this.database?.[Symbol.asyncDispose]()]);
    // Closing a connection takes an answer from the broker, unless the broker is gone.
    await this.vhost?.[Symbol.asyncDispose]();
    await this.bus?.disconnect();
  }

  get #daemons(): Daemon[] {
    return [...this.cloud.daemons, ...this.database.nodes.map(({ daemon }) => daemon), this.vhost.server].filter(
      Boolean,
    );
  }
}
