import { randomUUID } from 'node:crypto';
import { eventually } from '../../tools/cloud/wait.ts';
import { Client, type Ref } from './api.ts';
import type { ApiFixture } from './fixtures/api-fixture.ts';
import { type Identity, newId } from './stand-ins/keystone.ts';
import { User } from './user.ts';

/** Another user, to share a project with. Without one, a user gets a new project. */
type Colleague = { projectId: string };

type Fixture = Pick<ApiFixture, 'keystone' | 'database' | 'nextNumber'>;

/** What a test has in every tier: users, the API and its database. */
export abstract class TestSystem {
  readonly #fixture: Fixture;

  constructor(fixture: Fixture) {
    this.#fixture = fixture;
  }

  abstract get url(): string;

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
  async externalNetwork(subnetAttributes: object = {}, networkAttributes: object = {}) {
    const number = this.nextNumber();
    // A network that names no VLAN gets a random one, which may be this number.
    const taken = await this.sql(
      'SELECT id FROM networksegments WHERE physical_network = ? AND segmentation_id = ?',
      'public',
      number,
    );
    if (taken.length > 0) return this.externalNetwork(subnetAttributes, networkAttributes);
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

  get database() {
    return this.#fixture.database;
  }

  /** Runs a statement with `?` placeholders. */
  async sql(statement: string, ...values: unknown[]) {
    const result = await this.#fixture.database.sql(statement, ...values);
    return Array.isArray(result) ? Array.from(result, (row) => ({ ...row })) : result;
  }
}
