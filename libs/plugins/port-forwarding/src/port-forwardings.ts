import { randomUUID } from 'node:crypto';
import { Ports } from '@deuteron/core/ports';
import { culprits, Listing } from '@deuteron/core/resources';
import {
  deleteObjects,
  FloatingIpRow,
  insertObjects,
  Locks,
  PortForwardingRow,
  PortRow,
  selectFrom,
  tellAgents,
  updateObject,
} from '@deuteron/model';
import { sql, type Locking, type Session, type Transaction } from '@deuteron/platform/database';
import { BadRequest, HandlesResource, type Caller, type Query, type ResourceHandler } from '@deuteron/platform/rest';
import { allNamed, Config } from '@deuteron/platform/runtime';
import {
  Associations,
  checkMayReach,
  fixedIpOf,
  FloatingIPNotFound,
  FloatingIPPortAlreadyAssociated,
  lockRouterBetween,
  UNASSOCIATED,
} from '@deuteron/plugins/router';
import { Injectable } from '@nestjs/common';
import { PortHasBindingFloatingIP } from './errors.js';
import { ForwardingLimits } from './options.js';
import {
  portForwardings,
  type NewPortForwarding,
  type PortForwarding,
  type PortForwardingPatch,
} from './port-forwarding.resource.js';
import {
  externalPorts,
  formatRange,
  internalPorts,
  portRange,
  requestedPorts,
  sizeOf,
  type PortRange,
} from './port-ranges.js';
import { checkForwardedPorts, loadOf } from './router-load.js';

const listing = new Listing({
  entity: PortForwardingRow,
  select: (forwardings) =>
    forwardings.select([
      't.internal_neutron_port_id as internal_port_id',
      sql<number | null>`IF(t.internal_port_start = t.internal_port_end, t.internal_port_start, NULL)`.as(
        'internal_port',
      ),
      sql<number | null>`IF(t.external_port_start = t.external_port_end, t.external_port_start, NULL)`.as(
        'external_port',
      ),
      sql<string>`CONCAT(t.internal_port_start, ':', t.internal_port_end)`.as('internal_port_range'),
      sql<string>`CONCAT(t.external_port_start, ':', t.external_port_end)`.as('external_port_range'),
    ]),
});

/** A forwarding as it is to be. Without an address, it takes its port's only one. */
interface Draft {
  readonly id: string;
  readonly floatingip_id: string;
  readonly protocol: string;
  readonly portId: string;
  readonly address: string | undefined;
  readonly external: PortRange;
  readonly internal: PortRange;
}

interface Admitted {
  readonly columns: Omit<PortForwardingRow, 'standard_attr_id'>;
  /** The floating IP's router, whose ports are now locked, and whether it had that one before. */
  readonly routerId: string;
  readonly isSameRouter: boolean;
  /** As it was before. */
  readonly floatingIp: FloatingIpRow;
}

/** An L3 agent finds what to remove by the forwarding's former address, ports and router. */
function tellDeleted(tx: Transaction, row: PortForwardingRow, { floating_ip_address, router_id }: FloatingIpRow): void {
  tellAgents(tx, {
    event: 'forwarding_deleted',
    about: row.id,
    forwarding: { ...row, floating_ip_address, router_id },
  });
}

async function checkNoCollision(session: Session, draft: Draft, internal_ip_address: string): Promise<void> {
  const { floatingip_id, protocol, portId, external, internal } = draft;
  const colliding = (side: 'external' | 'internal') =>
    selectFrom('portforwardings')
      .selectAll()
      .where('id', '<>', draft.id)
      .where('protocol', '=', protocol)
      .where(`${side}_port_start`, '<=', draft[side].end)
      .where(`${side}_port_end`, '>=', draft[side].start)
      .limit(1);
  const { sameSource, sameTarget } = await allNamed({
    sameSource: session.row(colliding('external').where('floatingip_id', '=', floatingip_id)),
    sameTarget: session.row(
      colliding('internal')
        .where('internal_neutron_port_id', '=', portId)
        .where('internal_ip_address', '=', internal_ip_address),
    ),
  });
  const collision = (side: string, wanted: PortRange, taken: PortRange, id: string): Error =>
    new BadRequest(
      `The ${side} ${protocol} ports ${formatRange(wanted)} collide with ${formatRange(taken)} of port forwarding ${id}.`,
    );
  if (sameSource) throw collision('external', external, externalPorts(sameSource), sameSource.id);
  if (sameTarget) throw collision('internal', internal, internalPorts(sameTarget), sameTarget.id);
}

/** Each write has revised the floating IP, which is how the backend learns of it. */
@HandlesResource()
@Injectable()
export class PortForwardings implements ResourceHandler<typeof portForwardings> {
  readonly definition = portForwardings;
  readonly #limits: ForwardingLimits;

  constructor(
    private readonly ports: Ports,
    private readonly associations: Associations,
    config: Config,
  ) {
    this.#limits = config.get(ForwardingLimits);
  }

  read(session: Session, query: Query): Promise<PortForwarding[]> {
    return listing.rows(session, query);
  }

  lock(id: string): Locking {
    return Locks.revise(PortForwardingRow, [id]);
  }

  async create(
    tx: Transaction,
    caller: Caller,
    bodies: readonly NewPortForwarding[],
    floatingip_id: string,
  ): Promise<string[]> {
    const drafts = bodies.map((body) => ({
      id: randomUUID(),
      floatingip_id,
      description: body.description,
      protocol: body.protocol,
      portId: body.internal_port_id,
      address: body.internal_ip_address,
      external: requestedPorts('external', body.external_port, body.external_port_range),
      internal: requestedPorts('internal', body.internal_port, body.internal_port_range),
    }));
    for (const draft of drafts) this.#checkSizes(draft);
    const ranges = drafts.map(({ external }) => external);
    // A bulk that is too large by itself is refused before any of it is written.
    this.#limits.check('max_forwarded_ports', loadOf(ranges).ports);
    const routerIds = new Set<string>();
    for (const draft of drafts) {
      const { columns, routerId } = await this.#admit(tx, caller, draft);
      await insertObjects(tx, PortForwardingRow, [{ ...columns, description: draft.description }]);
      tellAgents(tx, { event: 'forwarding_created', about: draft.id });
      routerIds.add(routerId);
    }
    for (const routerId of routerIds) await checkForwardedPorts(tx, this.#limits, routerId, ranges);
    return drafts.map(({ id }) => id);
  }

  async update(tx: Transaction, caller: Caller, current: PortForwarding, patch: PortForwardingPatch): Promise<void> {
    const { id, floatingip_id = '' } = current;
    const { protocol = current.protocol, internal_port_id: portId = current.internal_port_id } = patch;
    const portsOn = (side: 'external' | 'internal'): PortRange =>
      requestedPorts(
        side,
        patch[`${side}_port`],
        patch[`${side}_port_range`],
        portRange.parse(current[`${side}_port_range`]),
      );
    const draft = {
      id,
      floatingip_id,
      protocol,
      portId,
      address:
        patch.internal_ip_address ?? (portId === current.internal_port_id ? current.internal_ip_address : undefined),
      external: portsOn('external'),
      internal: portsOn('internal'),
    };
    const former = portRange.parse(current.external_port_range);
    this.#checkSizes(draft, former);
    const { columns, routerId, isSameRouter, floatingIp } = await this.#admit(tx, caller, draft);
    const moved = !isSameRouter && (await tx.findOne(PortForwardingRow, { id }));
    if (moved) tellDeleted(tx, moved, floatingIp);
    tellAgents(tx, { event: moved ? 'forwarding_created' : 'forwarding_updated', about: id });
    await updateObject(tx, PortForwardingRow, id, { ...columns, description: patch.description });
    await checkForwardedPorts(tx, this.#limits, routerId, [draft.external], isSameRouter ? [former] : []);
  }

  delete(tx: Transaction, _caller: Caller, { id, floatingip_id = '' }: PortForwarding): Promise<void> {
    return this.remove(tx, [{ id, floatingip_id }]);
  }

  async #admit(tx: Transaction, caller: Caller, draft: Draft): Promise<Admitted> {
    const { id, floatingip_id, protocol, portId, external, internal } = draft;
    const { port, floatingIp, associated } = await tx.lock(Locks.revise(PortRow, [portId]), () => ({
      port: this.ports.get(tx, caller, portId),
      floatingIp: tx.findOne(FloatingIpRow, { id: floatingip_id }),
      associated: tx.find(FloatingIpRow, { fixed_port_id: portId }),
    }));
    if (!floatingIp) throw new FloatingIPNotFound(floatingip_id);
    checkMayReach(caller, floatingIp.project_id, port);
    if (associated.length > 0) throw new PortHasBindingFloatingIP(portId, culprits(caller, 'floating IP', associated));
    if (floatingIp.fixed_port_id !== null) {
      throw new FloatingIPPortAlreadyAssociated(
        `Floating IP ${floatingip_id} leads to port ${floatingIp.fixed_port_id} as a whole: disassociate it first.`,
      );
    }
    const { subnet_id, ip_address } = fixedIpOf(port, draft.address);
    await checkNoCollision(tx, draft, ip_address);
    const routerId = await this.#routeTo(tx, floatingIp, draft, port.project_id, subnet_id);
    const columns = {
      id,
      floatingip_id,
      protocol,
      internal_neutron_port_id: portId,
      internal_ip_address: ip_address,
      internal_port_start: internal.start,
      internal_port_end: internal.end,
      external_port_start: external.start,
      external_port_end: external.end,
    };
    return { columns, routerId, isSameRouter: routerId === floatingIp.router_id, floatingIp };
  }

  /** A floating IP keeps its router for as long as it has a forwarding. */
  async remove(
    tx: Transaction,
    forwardings: readonly Pick<PortForwardingRow, 'id' | 'floatingip_id'>[],
  ): Promise<void> {
    if (forwardings.length === 0) return;
    const removedIds = forwardings.map(({ id }) => id);
    const ids = [...new Set(forwardings.map(({ floatingip_id }) => floatingip_id))];
    const { floatingIps, stored } = await tx.lock(Locks.revise(FloatingIpRow, ids), () => ({
      floatingIps: tx.find(FloatingIpRow, { id: ids, fixed_port_id: null }),
      stored: tx.find(PortForwardingRow, { floatingip_id: ids }),
      deleted: deleteObjects(tx, PortForwardingRow, removedIds),
    }));
    const removed = new Set(removedIds);
    const byId = new Map(floatingIps.map((floatingIp) => [floatingIp.id, floatingIp]));
    for (const row of stored) {
      const floatingIp = byId.get(row.floatingip_id);
      if (floatingIp && removed.has(row.id)) tellDeleted(tx, row, floatingIp);
    }
    const inUse = new Set(stored.filter(({ id }) => !removed.has(id)).map(({ floatingip_id }) => floatingip_id));
    const idle = floatingIps.filter(({ id }) => !inUse.has(id));
    await Promise.all(idle.map((floatingIp) => this.associations.store(tx, floatingIp, UNASSOCIATED)));
  }

  /** All the forwardings of a floating IP go through one router, which the first of them chooses. */
  async #routeTo(
    tx: Transaction,
    floatingIp: FloatingIpRow,
    draft: Draft,
    projectId: string | null,
    subnetId: string,
  ): Promise<string> {
    const { id, floating_network_id, router_id: present } = floatingIp;
    const router_id = await lockRouterBetween(tx, projectId, subnetId, floating_network_id, present);
    if (router_id === undefined)
      throw new BadRequest(`No router joins subnet ${subnetId} to the floating IP's network ${floating_network_id}.`);
    if (router_id === present) return router_id;
    const sibling = await tx.row(
      selectFrom('portforwardings').select('id').where('floatingip_id', '=', id).where('id', '<>', draft.id).limit(1),
    );
    if (sibling)
      throw new BadRequest(
        `The other forwardings of floating IP ${id} use a router that is not on subnet ${subnetId}.`,
      );
    await this.associations.store(tx, floatingIp, { ...UNASSOCIATED, router_id });
    return router_id;
  }

  #checkSizes({ external, internal }: Draft, former?: PortRange): void {
    if (sizeOf(internal) !== 1 && sizeOf(internal) !== sizeOf(external))
      throw new BadRequest('The internal ports must be one port, or as many as the external ports.');
    this.#limits.check('max_forwarded_range', sizeOf(external), former && sizeOf(former));
  }
}
