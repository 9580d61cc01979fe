/** How an external network reaches a fixed IP: which address of which port, and through which router. */
import type { FixedIp } from '@deuteron/core/addressing';
import type { Port } from '@deuteron/core/ports';
import { versionOf } from '@deuteron/ip';
import {
  DeviceOwner,
  ROUTER_AUXILIARY_OWNERS,
  ROUTER_INTERFACE_OWNERS,
  RouterRow,
  selectFrom,
  storedPortType,
} from '@deuteron/model';
import { LostRace, STRAIGHT_JOIN, type Transaction } from '@deuteron/platform/database';
import { BadRequest, type Viewer } from '@deuteron/platform/rest';
import type { Actor } from '../actor.js';
import { RouterNotFound, RouterWithoutGateway } from '../errors.js';
import { gatewaysOf, routerPortsLock } from '../routers/router-ports.js';

/** These are deleted together with something else, and nothing listens behind them. */
const UNREACHABLE_OWNERS: readonly string[] = [
  DeviceOwner.dhcp,
  DeviceOwner.metadata,
  DeviceOwner.floatingIp,
  DeviceOwner.routerGateway,
  ...ROUTER_AUXILIARY_OWNERS,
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
 * Finds and locks a router that has an interface on the subnet and a gateway on the network: `preferred` if that is
 * one, or else the one that hosts send their replies to. A router that a third project has attached beside the gateway
 * does not count, since it would get the traffic of `projectId`'s port.
 */
export async function lockRouterBetween(
  tx: Transaction,
  projectId: string | null,
  subnetId: string,
  networkId: string,
  preferred: string | null = null,
): Promise<string | undefined> {
  const best = selectFrom('subnets as s')
    .modifyFront(STRAIGHT_JOIN)
    .innerJoin('ports as inside', (join) =>
      join.onRef('inside.network_id', '=', 's.network_id').on('inside.device_owner', 'in', ROUTER_INTERFACE_OWNERS),
    )
    .innerJoin('routerports as rp', 'rp.port_id', 'inside.id')
    .innerJoin('ipallocations as ip', (join) =>
      join.onRef('ip.port_id', '=', 'inside.id').onRef('ip.subnet_id', '=', 's.id'),
    )
    .innerJoin('routerports as gateway', (join) =>
      join
        .onRef('gateway.router_id', '=', 'rp.router_id')
        .on(storedPortType('gateway'), '=', DeviceOwner.routerGateway),
    )
    .innerJoin('ports as outside', (join) =>
      join.onRef('outside.id', '=', 'gateway.port_id').on('outside.network_id', '=', networkId),
    )
    .select('rp.router_id as id')
    .where('s.id', '=', subnetId)
    .where((eb) =>
      eb.or([
        eb('ip.ip_address', '=', eb.ref('s.gateway_ip')),
        eb('rp.router_id', '=', preferred),
        eb('inside.project_id', '=', eb.ref('s.project_id')),
        eb('inside.project_id', '=', projectId),
      ]),
    )
    .orderBy((eb) => eb('rp.router_id', '<=>', preferred), 'desc')
    .orderBy((eb) => eb('ip.ip_address', '<=>', eb.ref('s.gateway_ip')), 'desc')
    .orderBy('rp.router_id')
    .limit(1);
  const router = await tx.row(best);
  if (!router) return undefined;
  const locked = await tx.lock(routerPortsLock(router.id), () => tx.row(best));
  if (locked?.id !== router.id) throw new LostRace(`the ports of router ${router.id} changed`);
  return router.id;
}

/** Locks a router that the caller has chosen, which may reach the port through other routers. */
export async function lockChosenRouter(
  tx: Transaction,
  viewer: Viewer,
  id: string,
  network_id: string,
): Promise<string> {
  const { router, gateways } = await tx.lock(routerPortsLock(id), () => ({
    router: tx.findOne(RouterRow, { id }),
    gateways: gatewaysOf(tx, [id]),
  }));
  if (!router || !(viewer.seesAllProjects || router.project_id === viewer.projectId)) throw new RouterNotFound(id);
  if (!gateways.some((routerPort) => routerPort.network_id === network_id))
    throw new RouterWithoutGateway(id, network_id);
  return id;
}
