import { randomUUID } from 'node:crypto';
import { childrenOf, culprits, Listing } from '@deuteron/core/resources';
import { FlavorProfileRow, FlavorRow, RouterRow, selectFrom, VpnServiceRow } from '@deuteron/model';
import type { Session, Transaction } from '@deuteron/platform/database';
import {
  Features,
  HandlesResource,
  type Caller,
  type CreateBody,
  type Feature,
  type Query,
  type ResourceHandler,
  type UpdateBody,
} from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { bindProfiles, CATALOG_LOCK } from './bindings.js';
import { FlavorInUse, InvalidServiceType } from './errors.js';
import { flavorProfiles, flavors, type Flavor, type FlavorProfile } from './flavor.resource.js';

/** Neutron's names for its plugins. A flavor may name any that is on, though only routers and VPN services use one. */
const SERVICE_TYPES: readonly { name: string; extension?: Feature }[] = [
  { name: 'CORE' },
  { name: 'FLAVORS' },
  { name: 'L3_ROUTER_NAT', extension: 'router' },
  { name: 'VPN', extension: 'vpnaas' },
  { name: 'QOS', extension: 'qos' },
  { name: 'LOGGING', extension: 'logging' },
];

const listing = new Listing({ entity: FlavorRow });

@HandlesResource()
@Injectable()
export class FlavorHandler implements ResourceHandler<typeof flavors> {
  readonly definition = flavors;
  readonly lock = () => CATALOG_LOCK;
  readonly #serviceTypes: readonly string[];

  constructor(features: Features) {
    this.#serviceTypes = SERVICE_TYPES.filter((type) => features.serves(type)).map(({ name }) => name);
  }

  async read(session: Session, query: Query): Promise<Flavor[]> {
    const rows = await listing.rows(session, query);
    const ids = rows.map(({ id }) => id);
    const bindingsOf = await childrenOf(session, FlavorProfileRow, 'flavor_id', ids);
    return rows.map((row) => ({ ...row, service_profiles: bindingsOf(row.id).map((each) => each.service_profile_id) }));
  }

  async create(tx: Transaction, _caller: Caller, bodies: readonly CreateBody<typeof flavors>[]): Promise<string[]> {
    const unknown = bodies.find(({ service_type }) => !this.#serviceTypes.includes(service_type));
    if (unknown) throw new InvalidServiceType(unknown.service_type, this.#serviceTypes);
    const made = bodies.map((body) => ({ ...body, id: randomUUID() }));
    await tx.lock(CATALOG_LOCK, () => tx.insert(FlavorRow, made));
    for (const { id, service_profiles } of made) await bindProfiles(tx, id, service_profiles);
    return made.map(({ id }) => id);
  }

  async update(tx: Transaction, _caller: Caller, { id }: Flavor, patch: UpdateBody<typeof flavors>): Promise<void> {
    await tx.update(FlavorRow, { id }, patch);
    if (!patch.service_profiles) return;
    await tx.delete(FlavorProfileRow, { flavor_id: id });
    await bindProfiles(tx, id, patch.service_profiles);
  }

  /** A foreign key refuses a user that appears after the check, and the rerun then names it. */
  async delete(tx: Transaction, caller: Caller, { id }: Flavor): Promise<void> {
    const { routers, services } = await allNamed({
      routers: tx.find(RouterRow, { flavor_id: id }),
      services: tx.find(VpnServiceRow, { flavor_id: id }),
    });
    if (routers.length > 0) throw new FlavorInUse(id, culprits(caller, 'router', routers));
    if (services.length > 0) throw new FlavorInUse(id, culprits(caller, 'VPN service', services));
    await tx.delete(FlavorRow, { id });
  }
}

const bindingListing = new Listing({
  entity: FlavorProfileRow,
  from: selectFrom('flavorserviceprofilebindings').select([
    'service_profile_id as id',
    'service_profile_id',
    'flavor_id',
  ]),
  select: (bindings) => bindings.select('t.id'),
});

@HandlesResource()
@Injectable()
export class FlavorProfileHandler implements ResourceHandler<typeof flavorProfiles> {
  readonly definition = flavorProfiles;

  read(session: Session, query: Query): Promise<FlavorProfile[]> {
    return bindingListing.rows(session, query);
  }

  async create(
    tx: Transaction,
    _caller: Caller,
    bodies: readonly CreateBody<typeof flavorProfiles>[],
    flavorId: string,
  ): Promise<string[]> {
    const ids = bodies.map(({ id }) => id);
    await bindProfiles(tx, flavorId, ids);
    return ids;
  }

  delete(tx: Transaction, _caller: Caller, { id, flavor_id }: FlavorProfile): Promise<unknown> {
    return tx.delete(FlavorProfileRow, { flavor_id, service_profile_id: id });
  }
}
