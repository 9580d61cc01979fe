/** What holds on to a router's legs: floating IPs, their forwardings, and routes. */
import { culprits } from '@deuteron/core/resources';
import { FloatingIpRow } from '@deuteron/model';
import { sql, type Session } from '@deuteron/platform/database';
import type { Viewer } from '@deuteron/platform/rest';
import {
  InvalidRoutes,
  RouterExternalGatewayInUseByFloatingIp,
  RouterInterfaceInUseByFloatingIP,
  RouterInterfaceInUseByRoute,
} from '../errors.js';
import { strandedRoute } from './extra-routes.js';
import { checkNoOverlap, legsBeside, type Leg } from './legs.js';

export interface LegChange {
  readonly routerId: string;
  readonly before: readonly Leg[];
  readonly after: readonly Leg[];
}

function lost({ before, after }: LegChange, reachOf: (leg: Leg) => string[]): string[] {
  const kept = new Set(after.flatMap(reachOf));
  return before.flatMap(reachOf).filter((id) => !kept.has(id));
}

export async function checkInterfacesCanChange(session: Session, viewer: Viewer, change: LegChange): Promise<void> {
  const { routerId, before, after } = change;
  const subnetIds = lost(change, ({ addresses }) => addresses.map(({ subnet_id }) => subnet_id));
  const [floatingIps, route] = await Promise.all([
    session.rows<Pick<FloatingIpRow, 'id' | 'project_id'>>(sql`
      SELECT DISTINCT f.id, f.project_id FROM floatingips f LEFT JOIN portforwardings pf ON pf.floatingip_id = f.id
        STRAIGHT_JOIN ipallocations ip ON ip.port_id = COALESCE(f.fixed_port_id, pf.internal_neutron_port_id)
          AND ip.ip_address = COALESCE(f.fixed_ip_address, pf.internal_ip_address)
      WHERE f.router_id = ${routerId} AND ip.subnet_id IN (${subnetIds})`),
    strandedRoute(session, routerId, before, after),
  ]);
  if (floatingIps.length > 0)
    throw new RouterInterfaceInUseByFloatingIP(routerId, culprits(viewer, 'floating IP', floatingIps));
  if (route) throw new RouterInterfaceInUseByRoute(routerId, route);
}

export async function checkGatewaysCanChange(session: Session, viewer: Viewer, change: LegChange): Promise<void> {
  const { routerId, before, after } = change;
  const floating_network_id = lost(change, ({ isGateway, network_id }) => (isGateway ? [network_id] : []));
  const [floatingIps, route] = await Promise.all([
    session.find(FloatingIpRow, { router_id: routerId, floating_network_id }),
    strandedRoute(session, routerId, before, after),
  ]);
  if (floatingIps.length > 0)
    throw new RouterExternalGatewayInUseByFloatingIp(routerId, culprits(viewer, 'floating IP', floatingIps));
  if (route) throw new InvalidRoutes(route, 'it needs the gateway as it is, so remove the route first');
  // The external network may have gained an overlapping subnet since the gateway was made.
  const known = new Set(before.flatMap(({ addresses }) => addresses.map(({ subnet_id }) => subnet_id)));
  for (const { network_id, addresses } of after.filter(({ isGateway }) => isGateway)) {
    const joined = addresses.flatMap(({ subnet_id: id, cidr }) => (known.has(id) ? [] : { id, cidr }));
    if (joined.length > 0) await checkNoOverlap(session, legsBeside(after, network_id), joined);
  }
}
