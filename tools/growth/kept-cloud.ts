import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { RowDataPacket } from 'mysql2/promise';
import { Api } from '../bench/api.js';
import { repeat } from '../bench/measure.js';
import type { Progress } from '../bench/progress.js';
import { Cloud } from '../cloud/cloud.ts';
import { type Daemon, startAll } from '../cloud/daemon.ts';
import { type MariaDb, mariaDbIn } from '../cloud/mariadb.ts';
import type { RabbitMq } from '../cloud/rabbitmq.ts';
import { merge, type Settings } from '../cloud/settings.ts';
import { eventually } from '../cloud/wait.ts';
import { createAddressSpaces, createCommons, createProject, HOST, PORTS_PER_PROJECT } from './population.js';

const DATABASE = 'neutron';
const BUILDERS = 4;
const DELIVERY_TIMEOUT_MS = 30_000;
/** Nothing else has a part in building, and notifications would only pile up. */
const BUILDING_SERVICES = ['agent-liveness', 'api-gateway', 'ovn-translator'];

export interface Plan {
  /** The folder above those of all kept clouds. */
  state: string;
  /** Of its folder and its vhost. */
  name: string;
  ports: number;
  /** Whether it also has a full /16 and an empty one. */
  addressSpaces?: boolean;
  rebuild?: boolean;
  config?: Settings;
  nodeArgs?: string[];
}

/** A cloud of a given size with a MariaDB of its own. It is built once, and later runs find it in its folder. */
export class KeptCloud {
  private readonly clients: Api[] = [];

  private constructor(
    readonly plan: Plan,
    readonly cloud: Cloud,
    readonly mariadb: Daemon,
    private readonly sql: MariaDb,
  ) {}

  static async prepare(plan: Plan, rabbitmq: RabbitMq): Promise<KeptCloud> {
    const { name, nodeArgs } = plan;
    const folder = join(plan.state, name);
    if (plan.rebuild || !existsSync(join(folder, 'built'))) await rm(folder, { recursive: true, force: true });
    const args = ['--innodb-buffer-pool-size=1G', '--innodb-log-file-size=256M'];
    const { mariadb, daemon } = await mariaDbIn(join(folder, 'mariadb'), { args });
    await rabbitmq.createVhost(name);
    const config = {
      DEFAULT: { auth_strategy: 'noauth', transport_url: rabbitmq.transportUrl(name) },
      database: { connection: mariadb.url(DATABASE) },
      ml2_type_geneve: { vni_ranges: '1:20000' },
    };
    const cloud = await Cloud.prepare({ folder, config: merge(config, plan.config ?? {}), nodeArgs });
    return new KeptCloud(plan, cloud, daemon, mariadb);
  }

  /** A client of one gateway: the administrator, or a member of a project. */
  client(projectId?: string, gateway = this.cloud.service('api-gateway')): Api {
    const api = new Api(gateway.url, {}, projectId ? { 'x-project-id': projectId, 'x-roles': 'member,reader' } : {});
    this.clients.push(api);
    return api;
  }

  /** Starts all but ovn-northd and Deuteron's services, and builds the cloud unless an earlier run has. */
  async open(progress: Progress, stop: AbortSignal): Promise<void> {
    const { cloud } = this;
    await startAll([this.mariadb, cloud.ovn.northbound, cloud.ovn.southbound]);
    await this.sql.createDatabase(DATABASE);
    await cloud.deuteron('db', 'upgrade');
    const mark = join(cloud.folder, 'built');
    if (existsSync(mark)) await startAll(cloud.chassis);
    else {
      await this.build(progress, stop);
      await writeFile(mark, '');
    }
    await cloud.configure({ oslo_messaging_notifications: { driver: 'messagingv2' } });
  }

  /** Waits until what has been committed so far has left the outbox, whatever other clients add meanwhile. */
  async delivered(stop: AbortSignal): Promise<void> {
    const connection = await this.sql.connect(DATABASE);
    const waiting = async () => {
      const [rows] = await connection.query<RowDataPacket[]>('SELECT id FROM deuteron_outbox');
      return new Set(rows.map(({ id }) => String(id)));
    };
    try {
      const committed = await waiting();
      const check = async () => {
        const { size } = committed.intersection(await waiting());
        if (size > 0) throw new Error(`${size} outbox rows were not delivered in ${DELIVERY_TIMEOUT_MS / 1000} s`);
      };
      await eventually(check, { timeoutMs: DELIVERY_TIMEOUT_MS, signal: stop });
    } finally {
      await connection.end();
    }
  }

  async stop(): Promise<void> {
    await Promise.all(this.clients.map((api) => api.close()));
    // An ovn-controller that is asked to stop takes its chassis away, and every gateway would then move.
    await Promise.all(this.cloud.chassis.map(({ controller }) => controller.kill()));
    await this.cloud.stop();
    await this.mariadb.stop();
  }

  private async build(progress: Progress, stop: AbortSignal): Promise<void> {
    const { cloud, plan } = this;
    progress.begin(`Building a cloud of ${plan.ports} ports in ${cloud.folder}`);
    // A slow machine makes the build longer, and should not fail it.
    await cloud.configure({ deuteron: { ovn_timeout: 60, sql_timeout: 60 } });
    // The chassis cannot register before ovn-northd has set Southbound up.
    await cloud.ovn.northd.start();
    await startAll(cloud.chassis);
    await cloud.ovn.northd.stop();
    const services = BUILDING_SERVICES.map((name) => cloud.service(name));
    await startAll(services);
    const admin = this.client();
    await eventually(async () => {
      if ((await admin.list('agents', `host=${HOST}`)).length === 0) throw new Error(`${HOST} has not registered`);
    });
    const commons = await createCommons(admin);
    if (plan.addressSpaces) await createAddressSpaces(admin);
    const count = plan.ports / PORTS_PER_PROJECT;
    const addProject = async (index: number) => {
      progress.show(`project ${index} of ${count}`);
      await createProject(admin, commons, index);
    };
    await repeat({ count, seconds: Infinity, clients: BUILDERS }, addProject, stop);
    stop.throwIfAborted();
    await Promise.all(services.map((service) => service.stop()));
    await cloud.configure({ deuteron: { ovn_timeout: undefined, sql_timeout: undefined } });
    await cloud.ovn.northbound.members[0].appctl('ovsdb-server/compact');
  }
}
