import { randomUUID } from 'node:crypto';
import { Ports } from '@deuteron/core/ports';
import { Listing } from '@deuteron/core/resources';
import { Locks, tellAgents } from '@deuteron/model';
import type { Locking, Session, Transaction } from '@deuteron/platform/database';
import {
  apiError,
  BadRequest,
  byIds,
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
import { PENDING_DELETE, TapFlowRow, TapServiceRow } from '../entities.js';
import { TapRemoval } from '../removal.js';
import { tapFlows, TapServiceNotFound, type TapFlow } from './resources.js';
import { readServices, TapServicesNotSupported } from './service.handler.js';

const TapServiceNotBelongToTenant = apiError(
  403,
  'TapServiceNotBelongToTenant',
  (id: string) => `Tap service ${id} belongs to another project than the flow.`,
);

const listing = new Listing({ entity: TapFlowRow });

@HandlesResource()
@Injectable()
export class TapFlowHandler implements ResourceHandler<typeof tapFlows> {
  readonly definition = tapFlows;
  readonly #limits: TapLimits;

  constructor(
    private readonly ports: Ports,
    private readonly removal: TapRemoval,
    config: Config,
    @Optional() private readonly backend?: TapBackend,
  ) {
    this.#limits = config.get(TapLimits);
  }

  read(session: Session, query: Query): Promise<TapFlow[]> {
    return listing.rows(session, query);
  }

  lock(id: string): Locking {
    return Locks.noNewReferences(TapFlowRow, id);
  }

  async create(tx: Transaction, caller: Caller, bodies: readonly CreateBody<typeof tapFlows>[]): Promise<string[]> {
    const portOf = await lockPorts(
      tx,
      this.ports,
      caller,
      bodies.map(({ source_port }) => source_port),
    );
    const serviceIds = bodies.map(({ tap_service_id }) => tap_service_id);
    const services = await tx.lock(Locks.reference(TapServiceRow, serviceIds), () =>
      readServices(tx, byIds(caller, serviceIds)),
    );
    for (const { tap_service_id, project_id, source_port, vlan_filter } of bodies) {
      const service = services.find(({ id, status }) => id === tap_service_id && status !== PENDING_DELETE);
      if (!service) throw new TapServiceNotFound(tap_service_id);
      if (service.project_id !== project_id) throw new TapServiceNotBelongToTenant(tap_service_id);
      if (!this.backend?.hasServices) throw new TapServicesNotSupported();
      const port = portOf(source_port);
      if (!caller.isAdmin) checkOwner(port, project_id);
      checkServed(this.backend, port, 'flow');
      // An unbound port may still change its VNIC type.
      if (vlan_filter && port['binding:host_id'] && port['binding:vnic_type'] !== 'direct')
        throw new BadRequest(`A vlan_filter works only on an SR-IOV port, which ${port.id} is not.`);
      tellAgents(tx, { event: 'tap_added', about: source_port });
    }
    await checkTotals(tx, this.#limits, 'max_tap_flows', TapFlowRow, bodies);
    const flows = bodies.map((body) => ({ ...body, id: randomUUID(), status: 'DOWN' }));
    await tx.insert(TapFlowRow, flows);
    return flows.map(({ id }) => id);
  }

  update(tx: Transaction, _caller: Caller, { id }: TapFlow, patch: UpdateBody<typeof tapFlows>): Promise<number> {
    return tx.update(TapFlowRow, { id }, patch);
  }

  delete(tx: Transaction, _caller: Caller, flow: TapFlow): Promise<void> {
    return this.removal.removeFlows(tx, [flow], { awaitAgent: true });
  }
}
