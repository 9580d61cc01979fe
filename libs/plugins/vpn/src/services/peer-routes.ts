/** A router sends what is meant for a peer over the transit network, to the agent's namespace. */
import { Cidr, versionOf } from '@deuteron/ip';
import { RouterRouteRow } from '@deuteron/model';
import { sql, type Session, type Transaction } from '@deuteron/platform/database';
import { routesExcept, type ExtraRoute, type RouterRef, type Routers } from '@deuteron/plugins/router';

export const TRANSIT = { cidr: '169.254.0.0/28', router: '169.254.0.1', namespace: '169.254.0.2' } as const;

/** There are none until the router has its transit network. */
export async function peerRoutesOf(session: Session, routerId: string): Promise<ExtraRoute[]> {
  const peers = await session.rows<{ cidr: string }>(sql`
    SELECT COALESCE(legacy.cidr, peer.endpoint) AS cidr
    FROM vpn_ext_gws gateway JOIN vpnservices service USING (router_id)
      JOIN ipsec_site_connections c ON c.vpnservice_id = service.id
      LEFT JOIN ipsecpeercidrs legacy ON legacy.ipsec_site_connection_id = c.id
      LEFT JOIN vpn_endpoints peer ON peer.endpoint_group_id = c.peer_ep_group_id
    WHERE gateway.router_id = ${routerId} HAVING cidr IS NOT NULL`);
  return peers.map(({ cidr }) => ({ destination: Cidr.parse(cidr).toString(), nexthop: TRANSIT.namespace }));
}

export async function alignPeerRoutes(tx: Transaction, routers: Routers, router: RouterRef): Promise<void> {
  const [wanted, present] = await Promise.all([
    peerRoutesOf(tx, router.id),
    tx.find(RouterRouteRow, { router_id: router.id, nexthop: TRANSIT.namespace }),
  ]);
  await routers.removeRoutes(tx, router, routesExcept(present, wanted));
  const missing = routesExcept(wanted, present);
  // The transit network is IPv4, and a connection that Neutron stored may have IPv6 peers.
  const routable = missing.filter(({ destination }) => versionOf(destination) === 4);
  if (routable.length > 0) await routers.addRoutes(tx, router, routable);
}
