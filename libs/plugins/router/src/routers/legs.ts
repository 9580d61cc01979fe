/** A router's legs are its ports: interfaces on the networks behind it, and gateways on external ones. */
import type { FixedIp } from '@deuteron/core/addressing';
import { Cidr } from '@deuteron/ip';
import { DeviceOwner, Locks, RouterRow, storedPortType, type SubnetRow } from '@deuteron/model';
import { sql, type Session, type Sql, type Transaction } from '@deuteron/platform/database';
import { BadRequest } from '@deuteron/platform/rest';

export interface LegAddress extends FixedIp {
  readonly cidr: string;
}

export interface Leg {
  readonly router_id: string;
  readonly id: string;
  readonly network_id: string;
  readonly project_id: string | null;
  readonly isGateway: boolean;
  readonly addresses: LegAddress[];
}

type LegRow = Omit<Leg, 'isGateway' | 'addresses'> & { port_type: string | null } & (LegAddress | { cidr: null });

/** Oldest first, after the gateway that `external_gateway_info` shows. */
async function readLegs(session: Session, which: Sql): Promise<Leg[]> {
  const rows = await session.rows<LegRow>(sql`
    SELECT leg.router_id, ${storedPortType('leg')} AS port_type, p.id, p.network_id, p.project_id,
      ip.subnet_id, ip.ip_address, s.cidr
    FROM routerports leg STRAIGHT_JOIN routers r ON r.id = leg.router_id STRAIGHT_JOIN ports p ON p.id = leg.port_id
      LEFT JOIN ipallocations ip ON ip.port_id = p.id LEFT JOIN subnets s ON s.id = ip.subnet_id
    WHERE ${which} ORDER BY p.id <=> r.gw_port_id DESC, p.standard_attr_id, s.ip_version, ip.ip_address`);
  const legs = new Map<string, Leg>();
  for (const row of rows) {
    const { router_id, id, network_id, project_id } = row;
    const isGateway = row.port_type === DeviceOwner.routerGateway;
    const leg = legs.get(id) ?? { router_id, id, network_id, project_id, isGateway, addresses: [] };
    if (row.cidr !== null) leg.addresses.push({ subnet_id: row.subnet_id, ip_address: row.ip_address, cidr: row.cidr });
    legs.set(id, leg);
  }
  return [...legs.values()];
}

export function legsOf(session: Session, routerId: string): Promise<Leg[]> {
  return readLegs(session, sql`leg.router_id = ${routerId}`);
}

export function gatewaysOf(session: Session, routerIds: readonly string[]): Promise<Leg[]> {
  return readLegs(
    session,
    sql`leg.router_id IN (${routerIds}) AND ${storedPortType('leg')} = ${DeviceOwner.routerGateway}`,
  );
}

export function fixedIpsOf({ addresses }: Leg): FixedIp[] {
  return addresses.map(({ subnet_id, ip_address }) => ({ subnet_id, ip_address }));
}

/**
 * Keeps a router's legs as they are until the commit. A floating IP that starts to use a router needs this, and must
 * not revise it, which would have the whole router translated again. Routers share 4,096 guards, as none is deleted.
 */
export function holdLegs(tx: Transaction, routerId: string): Promise<void> {
  return tx.lock(Locks.named(`router ${routerId.slice(0, 3)}`));
}

/** The legs of a router that is about to change. */
export async function claimLegs(tx: Transaction, routerId: string): Promise<Leg[]> {
  const [, , legs] = await Promise.all([
    tx.lock(Locks.revise(RouterRow, [routerId])),
    holdLegs(tx, routerId),
    legsOf(tx, routerId),
  ]);
  return legs;
}

/** The legs that a gateway's subnets must not overlap: all but the gateways on its own network. */
export function legsBeside(legs: readonly Leg[], externalNetworkId: string): Leg[] {
  return legs.filter(({ isGateway, network_id }) => !isGateway || network_id !== externalNetworkId);
}

/** Refuses subnets that the router could not tell from those of its other legs. A gateway has its whole network's. */
export async function checkNoOverlap(
  session: Session,
  others: readonly Leg[],
  subnets: readonly Pick<SubnetRow, 'id' | 'cidr'>[],
): Promise<void> {
  const outside = others.filter(({ isGateway }) => isGateway).map(({ network_id }) => network_id);
  const taken = [
    ...others.flatMap(({ addresses }) => addresses),
    ...(outside.length === 0
      ? []
      : await session.rows<Omit<LegAddress, 'ip_address'>>(
          sql`SELECT id AS subnet_id, cidr FROM subnets WHERE network_id IN (${outside})`,
        )),
  ];
  for (const { id, cidr } of subnets) {
    const block = Cidr.parse(cidr);
    const clash = taken.find((other) => block.overlaps(Cidr.parse(other.cidr)));
    // Clients match the words "Router already has a port on subnet" and "overlaps with cidr".
    if (clash?.subnet_id === id) throw new BadRequest(`Router already has a port on subnet ${id}.`);
    if (clash) {
      throw new BadRequest(
        `${cidr} of subnet ${id} overlaps with cidr ${clash.cidr} of subnet ${clash.subnet_id}, which the router has already.`,
      );
    }
  }
}
