/** How an external network reaches a fixed IP: which address of which port, and through which router. */
import type { FixedIp } from '@deuteron/core/addressing';
import type { Port } from '@deuteron/core/ports';
import { versionOf } from '@deuteron/ip';
import { DeviceOwner, ROUTER_INTERFACE_OWNERS, RouterRow, storedPortType } from '@deuteron/model';
import { LostRace, sql, type Transaction } from '@deuteron/platform/database';
import { BadRequest, type Viewer } from '@deuteron/platform/rest';
import type { Actor } from '../actor.js';
import { RouterNotFound, RouterWithoutGateway } from '../errors.js';
import { gatewaysOf, holdLegs } from '../routers/legs.js';

/** These are deleted together with something else, and nothing listens behind them. */
const UNREACHABLE_OWNERS: readonly string[] = [
  DeviceOwner.dhcp,
  DeviceOwner.metadata,
  DeviceOwner.floatingIp,
  DeviceOwner.routerGateway,
];

export function checkMayReach(actor: Actor, projectId: string | null, port: Port): void {
  if (!actor.isAdmin && port.project_id !== projectId)
    throw new BadRequest(`Port ${port.id} is not in the floating IP's project.`);
  if (UNREACHABLE_OWNERS.includes(port.device_owner))
    throw new BadRequest(`A floating IP cannot lead to port ${port.id}, whose device_owner is ${port.device_owner}.`);
}

/** The port's IPv4 address of that value, or its only one. */
export function fixedIpOf(port: Port, address: string | null | undefined): FixedIp {
  const candidates = port.fixed_ips.filter(({ ip_address }) => versionOf(ip_address) === 4);
  const [found, another] = candidates.filter(({ ip_address }) => ip_address === (address ?? ip_address));
  if (!found) throw new BadRequest(`Port ${port.id} has no fixed IPv4 address${address ? ` ${address}` : ''}.`);
  if (another) throw new BadRequest(`Port ${port.id} has multiple fixed IPv4 addresses: say which one to use.`);
  return found;
}

/**
 * Finds and holds a router that has an interface on the subnet and a gateway on the network: `preferred` if that is
 * one, or else the one that hosts send their replies to. A router that a third project has attached beside the gateway
 * does not count, since it would get the traffic of `projectId`'s port.
 */
export async function holdRouterBetween(
  tx: Transaction,
  projectId: string | null,
  subnetId: string,
  networkId: string,
  preferred: string | null = null,
): Promise<string | undefined> {
  const best = sql`
    SELECT leg.router_id AS id FROM subnets s
      STRAIGHT_JOIN ports inside ON inside.network_id = s.network_id AND inside.device_owner IN (${ROUTER_INTERFACE_OWNERS})
      STRAIGHT_JOIN routerports leg ON leg.port_id = inside.id
      STRAIGHT_JOIN ipallocations ip ON ip.port_id = inside.id AND ip.subnet_id = s.id
      STRAIGHT_JOIN routerports gateway ON gateway.router_id = leg.router_id AND ${storedPortType('gateway')} = ${DeviceOwner.routerGateway}
      STRAIGHT_JOIN ports outside ON outside.id = gateway.port_id AND outside.network_id = ${networkId}
    WHERE s.id = ${subnetId} AND (ip.ip_address = s.gateway_ip OR leg.router_id = ${preferred}
      OR inside.project_id IN (s.project_id, ${projectId}))
    ORDER BY leg.router_id <=> ${preferred} DESC, ip.ip_address <=> s.gateway_ip DESC, leg.router_id LIMIT 1`;
  const router = await tx.row<{ id: string }>(best);
  if (!router) return undefined;
  const [, held] = await Promise.all([holdLegs(tx, router.id), tx.row<{ id: string }>(best)]);
  if (held?.id !== router.id) throw new LostRace(`the legs of router ${router.id} changed`);
  return router.id;
}

/** Holds a router that the caller has chosen, which may reach the port through other routers. */
export async function holdChosenRouter(
  tx: Transaction,
  viewer: Viewer,
  id: string,
  network_id: string,
): Promise<string> {
  const [, router, gateways] = await Promise.all([
    holdLegs(tx, id),
    tx.findOne(RouterRow, { id }),
    gatewaysOf(tx, [id]),
  ]);
  if (!router || !(viewer.seesAllProjects || router.project_id === viewer.projectId)) throw new RouterNotFound(id);
  if (!gateways.some((leg) => leg.network_id === network_id)) throw new RouterWithoutGateway(id, network_id);
  return id;
}
