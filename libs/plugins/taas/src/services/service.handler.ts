import { randomUUID } from 'node:crypto';
import { Ports } from '@deuteron/core/ports';
import { Listing } from '@deuteron/core/resources';
import { Locks, tellAgents } from '@deuteron/model';
import type { Locking, Session, Transaction } from '@deuteron/platform/database';
import {
  apiError,
  HandlesResource,
  type Caller,
  type CreateBody,
  type Query,
  type ResourceHandler,
  type UpdateBody,
} from '@deuteron/platform/rest';
import { Config } from '@deuteron/platform/runtime';
import { Injectable, Optional } from '@nestjs/common';
import { TapBackend } from '../backend.js';
import { checkOwner, checkServed, checkTotals, lockPorts, TapLimits } from '../common.js';
import { TapServiceRow } from '../entities.js';
import { TapRemoval } from '../removal.js';
import { tapServices, type TapService } from './resources.js';
import { allocateVlans, TapVlanOptions } from './vlans.js';

export const TapServicesNotSupported = apiError(
  409,
  'TapServicesNotSupported',
  () => "Tap services and flows need Neutron's agents, and OVN has none: create a tap mirror instead.",
);

const listing = new Listing({ entity: TapServiceRow });

export const readServices = (session: Session, query: Query): Promise<TapService[]> => listing.rows(session, query);

@HandlesResource()
@Injectable()
export class TapServiceHandler implements ResourceHandler<typeof tapServices> {
  readonly definition = tapServices;
  readonly read = readServices;
  readonly #limits: TapLimits;
  readonly #vlans: TapVlanOptions;

  constructor(
    private readonly ports: Ports,
    private readonly removal: TapRemoval,
    config: Config,
    @Optional() private readonly backend?: TapBackend,
  ) {
    this.#limits = config.get(TapLimits);
    this.#vlans = config.get(TapVlanOptions);
  }

  lock(id: string): Locking {
    return Locks.noNewReferences(TapServiceRow, id);
  }

  async create(tx: Transaction, caller: Caller, bodies: readonly CreateBody<typeof tapServices>[]): Promise<string[]> {
    const portOf = await lockPorts(
      tx,
      this.ports,
      caller,
      bodies.map(({ port_id }) => port_id),
    );
    for (const { port_id, project_id } of bodies) {
      checkOwner(portOf(port_id), project_id);
      if (!this.backend?.hasServices) throw new TapServicesNotSupported();
      checkServed(this.backend, portOf(port_id), 'service');
      tellAgents(tx, { event: 'tap_added', about: port_id });
    }
    await checkTotals(tx, this.#limits, 'max_tap_services', TapServiceRow, bodies);
    const services = bodies.map((body) => ({ ...body, id: randomUUID(), status: 'DOWN' }));
    const ids = services.map(({ id }) => id);
    await tx.insert(TapServiceRow, services);
    await allocateVlans(tx, this.#vlans, ids);
    return ids;
  }

  update(tx: Transaction, _caller: Caller, { id }: TapService, patch: UpdateBody<typeof tapServices>): Promise<number> {
    return tx.update(TapServiceRow, { id }, patch);
  }

  delete(tx: Transaction, _caller: Caller, service: TapService): Promise<void> {
    return this.removal.removeServices(tx, [service], { awaitAgent: true });
  }
}
