import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Chassis, type ChassisSpec } from './chassis.ts';
import { type Daemon, execute, startAll } from './daemon.ts';
import { OvnCentral } from './ovn.ts';
import { Service, type ServiceSpec } from './service.ts';
import { CLASSIC, DEPLOYMENT, merge, type Settings, toIni, WITHOUT_OVN } from './settings.ts';
import { LOOPBACK } from './wait.ts';
import { COMPILE_CACHE, controlServices, DEUTERON } from './workspace.ts';

const SERVICES_WITHOUT_OVN = ['api-gateway', 'rpc-server', 'port-status', 'agent-liveness', 'maintenance'];

export interface CloudSpec extends Pick<ServiceSpec, 'apiPort' | 'direct' | 'nodeArgs'> {
  /** Holds its data, configuration and logs. A cloud that is prepared in the same folder again finds its data. */
  folder: string;
  /** Options over those of a typical deployment. They must say where MariaDB and RabbitMQ are. */
  config: Settings;
  /** By default, `compute1` and `compute2`. */
  chassis?: (string | ChassisSpec)[];
  /** By default, all control services. */
  services?: string[];
  /** Makes Northbound and Southbound RAFT clusters of three. */
  clustered?: boolean;
  /** `false` leaves out OVN, its chassis and the translator, and makes SR-IOV on VLANs the only backend. */
  ovn?: boolean;
  /** Leaves OVN out too, and serves Neutron's Open vSwitch, L3 and DHCP agents in its place. */
  classic?: boolean;
}

/** OVN, some chassis and Deuteron's services, all on loopback. */
export class Cloud {
  readonly folder: string;
  readonly configFile: string;
  readonly chassis: Chassis[] = [];
  readonly services: Service[] = [];
  readonly #ovn?: OvnCentral;
  readonly #direct?: boolean;
  #settings: Settings;

  private constructor({ folder, config, direct, classic }: CloudSpec, ovn?: OvnCentral) {
    this.folder = folder;
    this.configFile = join(folder, 'neutron.conf');
    this.#ovn = ovn;
    this.#direct = direct;
    const withoutOvn = classic ? CLASSIC : WITHOUT_OVN;
    const backend = ovn
      ? { ovn: { ovn_nb_connection: ovn.northbound.remote, ovn_sb_connection: ovn.southbound.remote } }
      : withoutOvn;
    this.#settings = merge(DEPLOYMENT, { DEFAULT: { bind_host: LOOPBACK, state_path: folder } }, backend, config);
  }

  /** Lays out its folder and starts nothing. */
  static async prepare(spec: CloudSpec): Promise<Cloud> {
    const { classic, ovn = !classic, chassis = ovn ? ['compute1', 'compute2'] : [] } = spec;
    const services =
      spec.services ?? (ovn ? controlServices() : [...SERVICES_WITHOUT_OVN, ...(classic ? ['vpnaas'] : [])]);
    const cloud = new Cloud(spec, ovn ? await OvnCentral.in(join(spec.folder, 'ovn'), spec) : undefined);
    // It holds passwords, and a file that exists would keep its mode.
    await rm(cloud.configFile, { force: true });
    await cloud.configure({});
    for (const host of chassis) cloud.prepareChassis(host);
    for (const app of services) await cloud.prepareService(app, { apiPort: spec.apiPort, nodeArgs: spec.nodeArgs });
    return cloud;
  }

  get ovn(): OvnCentral {
    if (!this.#ovn) throw new Error('This cloud has no OVN');
    return this.#ovn;
  }

  get daemons(): Daemon[] {
    return [...this.services, ...this.chassis.flatMap((chassis) => chassis.daemons), ...(this.#ovn?.daemons ?? [])];
  }

  service(name: string): Service {
    const service = this.services.find((candidate) => candidate.name === name);
    if (!service) throw new Error(`This cloud has no service ${name}`);
    return service;
  }

  host(name: string): Chassis {
    const chassis = this.chassis.find(({ host }) => host === name);
    if (!chassis) throw new Error(`This cloud has no chassis ${name}`);
    return chassis;
  }

  /** Changes neutron.conf. A service reads it when it starts. */
  async configure(changes: Settings): Promise<void> {
    this.#settings = merge(this.#settings, changes);
    await writeFile(this.configFile, toIni(this.#settings), { mode: 0o600 });
  }

  prepareChassis(wanted: string | ChassisSpec): Chassis {
    const spec = typeof wanted === 'string' ? { host: wanted } : wanted;
    const chassis = new Chassis(join(this.folder, spec.host), this.ovn, spec);
    this.chassis.push(chassis);
    return chassis;
  }

  /** Further copies of an application are named `<app>-2`, `<app>-3` and so on. */
  async prepareService(
    app: string,
    options: Pick<ServiceSpec, 'config' | 'apiPort' | 'nodeArgs' | 'within'> = {},
  ): Promise<Service> {
    const copy = this.services.filter((service) => service.app === app).length + 1;
    const name = copy === 1 ? app : `${app}-${copy}`;
    const folder = join(this.folder, 'services');
    const service = await Service.prepare({
      app,
      name,
      folder,
      sharedConfigFile: this.configFile,
      direct: this.#direct,
      ...options,
    });
    this.services.push(service);
    return service;
  }

  /** Runs the `deuteron` command with this cloud's configuration. */
  deuteron(...args: string[]): Promise<{ stdout: string; stderr: string }> {
    return execute(process.execPath, [DEUTERON, ...args, '--config-file', this.configFile], { env: COMPILE_CACHE });
  }

  /** The database must have its schema. */
  async start(): Promise<void> {
    await this.#ovn?.start();
    await startAll(this.chassis);
    await startAll(this.services);
  }

  async stop(): Promise<void> {
    await Promise.all(this.services.map((service) => service.stop()));
    await Promise.all(this.daemons.map((daemon) => daemon.stop()));
  }
}
