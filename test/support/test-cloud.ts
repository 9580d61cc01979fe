import type { Chassis, ChassisSpec } from '../../tools/cloud/chassis.ts';
import { startAll } from '../../tools/cloud/daemon.ts';
import type { Service } from '../../tools/cloud/service.ts';
import type { Settings } from '../../tools/cloud/settings.ts';
import { idOf, type Ref } from './api.ts';
import type { CloudFixture } from './fixtures/cloud-fixture.ts';
import { NorthboundReader, SouthboundReader } from './ovn-reader.ts';
import { TestSystem } from './test-system.ts';

/** A running cloud, as a test sees it. */
export class TestCloud extends TestSystem {
  readonly #fixture: CloudFixture;

  constructor(fixture: CloudFixture) {
    super(fixture);
    this.#fixture = fixture;
  }

  plug(port: Ref, host = 'compute1'): Promise<void> {
    return this.chassis(host).plug({ id: idOf(port) });
  }

  unplug(port: Ref, host = 'compute1'): Promise<void> {
    return this.chassis(host).unplug({ id: idOf(port) });
  }

  /** Binds and plugs a port, and resolves to it once it is ACTIVE. */
  async boot(port: Ref, host = 'compute1') {
    await this.bind(port, host);
    await this.plug(port, host);
    return this.untilStatus(port, 'ACTIVE');
  }

  // Looking behind the API

  get nova() {
    return this.#fixture.nova;
  }

  get northbound(): NorthboundReader {
    return new NorthboundReader(this.ovn.northbound);
  }

  get southbound(): SouthboundReader {
    return new SouthboundReader(this.ovn.southbound);
  }

  nbctl(...args: string[]): Promise<string> {
    return this.#fixture.cloud.ovn.nbctl(...args);
  }

  sbctl(...args: string[]): Promise<string> {
    return this.#fixture.cloud.ovn.sbctl(...args);
  }

  /** The notifications so far, in order: all, or those whose payload mentions an object's id or some text. */
  async notifications(about: Ref = '', queue = 'notifications.info') {
    const all = JSON.parse(JSON.stringify(await this.#fixture.bus.received(queue)));
    return all.filter(({ payload }) => JSON.stringify(payload).includes(idOf(about)));
  }

  /** Calls a method on the bus, as an oslo.messaging client does. */
  call(
    topic: string,
    method: string,
    args?: object,
    options?: { version?: string; namespace?: string; timeoutMs?: number },
  ) {
    return this.#fixture.bus.call(topic, method, args, options);
  }

  /** Waits until all that was committed has reached the named destinations. With none named, also until every service is idle. */
  settled(...destinations: ('ovn' | 'nova' | 'notifications')[]): Promise<void> {
    return destinations.length > 0 ? this.#fixture.drained(...destinations) : this.#fixture.idle();
  }

  /** What a full comparison of SQL with Northbound finds. */
  async plan() {
    return JSON.parse(JSON.stringify(await this.#fixture.plan()));
  }

  // Its parts. Only a cloud from `startCloud` may be changed or broken.

  get url(): string {
    return this.service('api-gateway').url;
  }

  /** Holds neutron.conf. */
  get folder(): string {
    return this.#fixture.cloud.folder;
  }

  get configFile(): string {
    return this.#fixture.cloud.configFile;
  }

  get ovn() {
    return this.#fixture.cloud.ovn;
  }

  get vhost() {
    return this.#fixture.vhost;
  }

  /** `mariadb` and `rabbitmq` are there when the cloud was started with its own. */
  get servers() {
    const { northbound, southbound, northd } = this.ovn;
    const [mariadb, rabbitmq] = [this.database.server, this.vhost.server];
    return { northbound: northbound.members[0], southbound: southbound.members[0], northd, mariadb, rabbitmq };
  }

  get services(): Service[] {
    return this.#fixture.cloud.services;
  }

  service(name: string): Service {
    return this.#fixture.cloud.service(name);
  }

  chassis(host: string): Chassis {
    return this.#fixture.cloud.host(host);
  }

  /** Starts another application, or another copy of one, with options of its own. */
  async addService(app: string, config?: Settings): Promise<Service> {
    const service = await this.#fixture.cloud.prepareService(app, { config });
    await service.start();
    return service;
  }

  /** Like `addService`, for one that the caller starts. */
  prepareService(app: string, options: { config?: Settings; within?: string[] }): Promise<Service> {
    return this.#fixture.cloud.prepareService(app, options);
  }

  async addChassis(spec: string | ChassisSpec): Promise<Chassis> {
    const chassis = this.#fixture.cloud.prepareChassis(spec);
    await chassis.start();
    await this.#fixture.untilChassisAreKnown();
    return chassis;
  }

  /** Changes neutron.conf, and restarts the named services, or all. */
  async reconfigure(changes: Settings, names = this.services.map(({ name }) => name)): Promise<void> {
    const services = names.map((name) => this.service(name));
    await this.#fixture.cloud.configure(changes);
    await Promise.all(services.map((service) => service.stop()));
    await startAll(services);
  }

  /** Runs the `deuteron` command with this cloud's configuration, and resolves whatever its exit code is. */
  async deuteron(...args: string[]): Promise<{ code: number; stdout: string; stderr: string }> {
    const { code = 0, stdout, stderr } = await this.#fixture.cloud.deuteron(...args).catch((failure) => failure);
    return { code, stdout, stderr };
  }

  /** The JSON answer of `explain`, `trace`, `topology` or `status`, with the exit code as `code`. */
  async ask(...args: string[]) {
    const { code, stdout, stderr } = await this.deuteron(...args, '--json', '--timeout', '60');
    if (stdout === '') throw new Error(stderr);
    return { code, ...JSON.parse(stdout) };
  }

  // The end of a test

  /** For a test that ends, on purpose, with a server down or with Northbound different from SQL. */
  leaveBroken(): void {
    this.#fixture.leftBroken = true;
  }

  async verify(): Promise<void> {
    await this.#fixture.verify();
  }

  async stop(): Promise<void> {
    await this.#fixture[Symbol.asyncDispose]();
  }
}
