import { randomUUID } from 'node:crypto';
import type { Chassis, ChassisSpec } from '../../tools/cloud/chassis.ts';
import { startAll } from '../../tools/cloud/daemon.ts';
import type { Service } from '../../tools/cloud/service.ts';
import type { Settings } from '../../tools/cloud/settings.ts';
import { eventually } from '../../tools/cloud/wait.ts';
import { Client, idOf, type Ref } from './api.ts';
import type { CloudFixture } from './fixtures/cloud-fixture.ts';
import { NorthboundReader, SouthboundReader } from './ovn-reader.ts';
import { type Identity, newId } from './stand-ins/keystone.ts';
import { User } from './user.ts';

/** Another user, to share a project with. Without one, a user gets a new project. */
type Colleague = { projectId: string };

/** A running cloud, as a test sees it. */
export class TestCloud {
  readonly #fixture: CloudFixture;

  constructor(fixture: CloudFixture) {
    this.#fixture = fixture;
  }

  // Users

  user(identity: Identity): User {
    const account = { ...identity, userId: identity.userId ?? newId(), projectId: identity.projectId ?? newId() };
    return new User(this.url, { ...account, token: this.keystone.issue(account) });
  }

  reader(name = 'reader', beside?: Colleague): User {
    return this.user({ name, projectId: beside?.projectId, roles: ['reader'] });
  }

  member(name = 'member', beside?: Colleague): User {
    return this.user({ name, projectId: beside?.projectId, roles: ['member', 'reader'] });
  }

  manager(name = 'manager', beside?: Colleague): User {
    return this.user({ name, projectId: beside?.projectId, roles: ['manager', 'member', 'reader'] });
  }

  admin(name = 'admin', beside?: Colleague): User {
    return this.user({ name, projectId: beside?.projectId, roles: ['admin', 'manager', 'member', 'reader'] });
  }

  /** Has the `service` role and no other. */
  serviceUser(name = 'service'): User {
    return this.user({ name, roles: ['service'] });
  }

  /** Nova's account as it is usually deployed: both `admin` and `service`. */
  novaUser(): User {
    return this.user({ name: 'nova', roles: ['admin', 'service', 'manager', 'member', 'reader'] });
  }

  anonymous(): Client {
    return new Client(this.url);
  }

  // Things that many stories start with

  /** An external VLAN network that every chassis reaches, with a /24 that no other has. */
  externalNetwork(subnetAttributes: object = {}, networkAttributes: object = {}) {
    const number = this.nextNumber();
    const provider = {
      'provider:network_type': 'vlan',
      'provider:physical_network': 'public',
      'provider:segmentation_id': number,
    };
    return this.admin().networkWithSubnet(
      { cidr: `198.${18 + (number >> 8)}.${number & 255}.0/24`, enable_dhcp: false, ...subnetAttributes },
      { 'router:external': true, ...provider, ...networkAttributes },
    );
  }

  /** Gives a port to a server on a host, as Nova does. */
  bind(port: Ref, host = 'compute1', serverId: string = randomUUID()) {
    return this.novaUser().ports.update(port, {
      device_id: serverId,
      device_owner: 'compute:nova',
      'binding:host_id': host,
    });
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

  untilStatus(port: Ref, status: string) {
    const { ports } = this.admin();
    return eventually(async () => {
      const shown = await ports.show(port);
      if (shown.status !== status) throw new Error(`Port ${shown.id} is ${shown.status}, not ${status}`);
      return shown;
    });
  }

  /** A number from 101 up that this cloud has not given before, for a VLAN or another value that must be unique. */
  nextNumber(): number {
    return this.#fixture.nextNumber();
  }

  // Looking behind the API

  get keystone() {
    return this.#fixture.keystone;
  }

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

  /** Runs a statement with `?` placeholders. */
  async sql(statement: string, ...values: unknown[]) {
    const result = await this.#fixture.database.sql(statement, ...values);
    return Array.isArray(result) ? Array.from(result, (row) => ({ ...row })) : result;
  }

  /** The notifications so far, in order: all, or those whose payload mentions an object's id or some text. */
  async notifications(about: Ref = '', queue = 'notifications.info') {
    const all = JSON.parse(JSON.stringify(await this.#fixture.bus.received(queue)));
    return all.filter(({ payload }) => JSON.stringify(payload).includes(idOf(about)));
  }

  /** Calls a method on the bus, as an oslo.messaging client does. */
  call(topic: string, method: string, args?: object, options?: { version?: string; timeoutMs?: number }) {
    return this.#fixture.bus.call(topic, method, args, options);
  }

  /** Waits until all that was committed has been delivered to Northbound, Nova and the bus, or to those named. */
  settled(...destinations: ('ovn' | 'nova' | 'notifications')[]): Promise<void> {
    return this.#fixture.drained(...destinations);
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

  get database() {
    return this.#fixture.database;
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
