/** What depends on a router's ports: floating IPs, their forwardings, and routes. */
import { culprits } from '@deuteron/core/resources';
import { FloatingIpRow, selectFrom } from '@deuteron/model';
import { STRAIGHT_JOIN, type Session } from '@deuteron/platform/database';
import type { Viewer } from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import {
  InvalidRoutes,
  RouterExternalGatewayInUseByFloatingIp,
  RouterInterfaceInUseByFloatingIP,
  RouterInterfaceInUseByRoute,
} from '../errors.js';
import { strandedRoute } from './extra-routes.js';
import { checkNoOverlap, portsBeside, type RouterPort } from './router-ports.js';

export interface RouterPortsChange {
  readonly routerId: string;
  readonly before: readonly RouterPort[];
  readonly after: readonly RouterPort[];
}

function lost({ before, after }: RouterPortsChange, idsOf: (routerPort: RouterPort) => string[]): string[] {
  const kept = new Set(after.flatMap(idsOf));
  return before.flatMap(idsOf).filter((id) => !kept.has(id));
}

export async function checkInterfacesCanChange(
  session: Session,
  viewer: Viewer,
  change: RouterPortsChange,
): Promise<void> {
  const { routerId, before, after } = change;
  const subnetIds = lost(change, ({ addresses }) => addresses.map(({ subnet_id }) => subnet_id));
  const { floatingIps, route } = await allNamed({
    floatingIps: session.rows(
      selectFrom('floatingips as f')
        .modifyFront(STRAIGHT_JOIN)
        .leftJoin('portforwardings as pf', 'pf.floatingip_id', 'f.id')
        .innerJoin('ipallocations as ip', (join) =>
          join
            .on('ip.port_id', '=', ({ fn }) => fn.coalesce('f.fixed_port_id', 'pf.internal_neutron_port_id'))
            .on('ip.ip_address', '=', ({ fn }) => fn.coalesce('f.fixed_ip_address', 'pf.internal_ip_address')),
        )
        .select(['f.id', 'f.project_id'])
        .distinct()
        .where('f.router_id', '=', routerId)
        .where('ip.subnet_id', 'in', subnetIds),
    ),
    route: strandedRoute(session, routerId, before, after),
  });
  if (floatingIps.length > 0)
    throw new RouterInterfaceInUseByFloatingIP(routerId, culprits(viewer, 'floating IP', floatingIps));
  if (route) throw new RouterInterfaceInUseByRoute(routerId, route);
}

export async function checkGatewaysCanChange(
  session: Session,
  viewer: Viewer,
  change: RouterPortsChange,
): Promise<void> {
  const { routerId, before, after } = change;
  const floating_network_id = lost(change, ({ isGateway, network_id }) => (isGateway ? [network_id] : []));
  const { floatingIps, route } = await allNamed({
    floatingIps: session.find(FloatingIpRow, { router_id: routerId, floating_network_id }),
    route: strandedRoute(session, routerId, before, after),
  });
  if (floatingIps.length > 0)
    throw new RouterExternalGatewayInUseByFloatingIp(routerId, culprits(viewer, 'floating IP', floatingIps));
  if (route) throw new InvalidRoutes(route, 'it needs the gateway as it is, so remove the route first');
  // The external network may have gained an overlapping subnet since the gateway was made.
  const known = new Set(before.flatMap(({ addresses }) => addresses.map(({ subnet_id }) => subnet_id)));
  for (const { network_id, addresses } of after.filter(({ isGateway }) => isGateway)) {
    const joined = addresses.flatMap(({ subnet_id: id, cidr }) => (known.has(id) ? [] : { id, cidr }));
    if (joined.length > 0) await checkNoOverlap(session, portsBeside(after, network_id), joined);
  }
}
