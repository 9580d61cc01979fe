import { randomUUID } from 'node:crypto';
import { Listing } from '@deuteron/core/resources';
import { FlavorProfileRow, ServiceProfileRow } from '@deuteron/model';
import type { Session, Transaction } from '@deuteron/platform/database';
import {
  HandlesResource,
  type Caller,
  type CreateBody,
  type Query,
  type ResourceHandler,
  type UpdateBody,
} from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import { CATALOG_LOCK } from './bindings.js';
import { DriverNotFound, ServiceProfileEmpty, ServiceProfileInUse } from './errors.js';
import { serviceProfiles, type ServiceProfile } from './flavor.resource.js';
import { ServiceProviders } from './service-providers.js';

const listing = new Listing({ entity: ServiceProfileRow });

async function requireUnused(session: Session, id: string): Promise<void> {
  const binding = await session.findOne(FlavorProfileRow, { service_profile_id: id });
  if (binding) throw new ServiceProfileInUse(id, binding.flavor_id);
}

@HandlesResource()
@Injectable()
export class ServiceProfileHandler implements ResourceHandler<typeof serviceProfiles> {
  readonly definition = serviceProfiles;
  readonly lock = () => CATALOG_LOCK;

  constructor(private readonly providers: ServiceProviders) {}

  read(session: Session, query: Query): Promise<ServiceProfile[]> {
    return listing.rows(session, query);
  }

  async create(
    tx: Transaction,
    _caller: Caller,
    bodies: readonly CreateBody<typeof serviceProfiles>[],
  ): Promise<string[]> {
    for (const { driver, metainfo } of bodies) {
      if (!driver && !metainfo) throw new ServiceProfileEmpty();
      this.#checkDriver(driver);
    }
    const profiles = bodies.map((body) => ({ ...body, id: randomUUID() }));
    await tx.insert(ServiceProfileRow, profiles);
    return profiles.map(({ id }) => id);
  }

  async update(
    tx: Transaction,
    _caller: Caller,
    { id }: ServiceProfile,
    patch: UpdateBody<typeof serviceProfiles>,
  ): Promise<void> {
    this.#checkDriver(patch.driver);
    await requireUnused(tx, id);
    await tx.update(ServiceProfileRow, { id }, patch);
  }

  async delete(tx: Transaction, _caller: Caller, { id }: ServiceProfile): Promise<void> {
    await requireUnused(tx, id);
    await tx.delete(ServiceProfileRow, { id });
  }

  #checkDriver(driver: string | undefined): void {
    if (driver && !this.providers.all.some((provider) => provider.driver === driver)) throw new DriverNotFound(driver);
  }
}
