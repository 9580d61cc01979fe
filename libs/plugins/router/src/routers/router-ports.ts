/** A router's ports: interfaces on the networks behind it, and gateways on external ones. */
import type { FixedIp } from '@deuteron/core/addressing';
import { Cidr } from '@deuteron/ip';
import {
  DeviceOwner,
  Locks,
  ROUTER_AUXILIARY_OWNERS,
  RouterRow,
  selectFrom,
  storedPortType,
  type SubnetRow,
  type Flag,
} from '@deuteron/model';
import { sql, STRAIGHT_JOIN, type Lock, type Session, type Transaction } from '@deuteron/platform/database';
import { BadRequest } from '@deuteron/platform/rest';

export interface RouterPortAddress extends FixedIp {
  readonly cidr: string;
}

export interface RouterPort {
  readonly router_id: string;
  readonly id: string;
  readonly network_id: string;
  readonly project_id: string | null;
  /** Its `device_owner`. */
  readonly type: string;
  readonly isGateway: boolean;
  readonly addresses: RouterPortAddress[];
}

const isGatewayPort = sql<Flag>`${storedPortType('rp')} = ${DeviceOwner.routerGateway}`;

const addressesOfRouterPorts = selectFrom('routerports as rp')
  .modifyFront(STRAIGHT_JOIN)
  .innerJoin('routers as r', 'r.id', 'rp.router_id')
  .innerJoin('ports as p', 'p.id', 'rp.port_id')
  .leftJoin('ipallocations as ip', 'ip.port_id', 'p.id')
  .leftJoin('subnets as s', 's.id', 'ip.subnet_id')
  .select(['rp.router_id', storedPortType('rp').as('port_type'), 'p.id', 'p.network_id', 'p.project_id'])
  .select(['ip.subnet_id', 'ip.ip_address', 's.cidr'])
  .orderBy((eb) => eb('p.id', '<=>', eb.ref('r.gw_port_id')), 'desc')
  .orderBy('p.standard_attr_id')
  .orderBy('s.ip_version')
  .orderBy('ip.ip_address');

/** Oldest first, after the gateway that `external_gateway_info` shows. */
async function readRouterPorts(session: Session, query: typeof addressesOfRouterPorts): Promise<RouterPort[]> {
  const rows = await session.rows(query);
  const routerPorts = new Map<string, RouterPort>();
  for (const row of rows) {
    const { router_id, id, network_id, project_id, subnet_id, ip_address, cidr } = row;
    const role = { type: row.port_type, isGateway: row.port_type === DeviceOwner.routerGateway };
    const routerPort = routerPorts.get(id) ?? { router_id, id, network_id, project_id, ...role, addresses: [] };
    if (subnet_id !== null && ip_address !== null && cidr !== null)
      routerPort.addresses.push({ subnet_id, ip_address, cidr });
    routerPorts.set(id, routerPort);
  }
  return [...routerPorts.values()];
}

/** Its interfaces and gateways. */
export function routerPortsOf(session: Session, routerId: string): Promise<RouterPort[]> {
  return readRouterPorts(
    session,
    addressesOfRouterPorts
      .where('rp.router_id', '=', routerId)
      .where(storedPortType('rp'), 'not in', ROUTER_AUXILIARY_OWNERS),
  );
}

/** These include its SNAT and VRRP ports, which a router that has moved to OVN may still have. */
export function allPortsOf(session: Session, routerId: string): Promise<RouterPort[]> {
  return readRouterPorts(session, addressesOfRouterPorts.where('rp.router_id', '=', routerId));
}

export function isInterface({ isGateway, type }: RouterPort): boolean {
  return !isGateway && !ROUTER_AUXILIARY_OWNERS.includes(type);
}

export function gatewaysOf(session: Session, routerIds: readonly string[]): Promise<RouterPort[]> {
  return readRouterPorts(session, addressesOfRouterPorts.where('rp.router_id', 'in', routerIds).where(isGatewayPort));
}

export function fixedIpsOf({ addresses }: RouterPort): FixedIp[] {
  return addresses.map(({ subnet_id, ip_address }) => ({ subnet_id, ip_address }));
}

/**
 * Keeps a router's ports as they are until the commit. A floating IP that starts to use a router needs this, and must
 * not revise it, which would have the whole router translated again. A named lock is never deleted, so routers share 4,096.
 */
export function routerPortsLock(routerId: string): Lock {
  return Locks.named(`router ${routerId.slice(0, 3)}`);
}

/** For a router whose ports or routes are about to change. */
export function routerChangeLocks(routerId: string): Lock[] {
  return [Locks.revise(RouterRow, [routerId]), routerPortsLock(routerId)];
}

export function lockRouterPorts(tx: Transaction, routerId: string): Promise<RouterPort[]> {
  return tx.lock(routerChangeLocks(routerId), () => routerPortsOf(tx, routerId));
}

/** The ports that a gateway's subnets must not overlap: all but the gateways on its own network. */
export function portsBeside(routerPorts: readonly RouterPort[], externalNetworkId: string): RouterPort[] {
  return routerPorts.filter(({ isGateway, network_id }) => !isGateway || network_id !== externalNetworkId);
}

/** Refuses subnets that the router could not tell from those of its other ports. A gateway has its whole network's. */
export async function checkNoOverlap(
  session: Session,
  others: readonly RouterPort[],
  subnets: readonly Pick<SubnetRow, 'id' | 'cidr'>[],
): Promise<void> {
  const outside = others.filter(({ isGateway }) => isGateway).map(({ network_id }) => network_id);
  const taken = [
    ...others.flatMap(({ addresses }) => addresses),
    ...(outside.length === 0
      ? []
      : await session.rows(
          selectFrom('subnets').select(['id as subnet_id', 'cidr']).where('network_id', 'in', outside),
        )),
  ].map(({ subnet_id, cidr }) => ({ subnet_id, cidr, block: Cidr.parse(cidr) }));
  for (const { id, cidr } of subnets) {
    const block = Cidr.parse(cidr);
    const clash = taken.find((other) => block.overlaps(other.block));
    // Clients match the words "Router already has a port on subnet" and "overlaps with cidr".
    if (clash?.subnet_id === id) throw new BadRequest(`Router already has a port on subnet ${id}.`);
    if (clash) {
      throw new BadRequest(
        `${cidr} of subnet ${id} overlaps with cidr ${clash.cidr} of subnet ${clash.subnet_id}, which the router has already.`,
      );
    }
  }
}
