/** A router sends what is meant for a peer over the transit network, to the agent's namespace. */
import { Cidr, versionOf } from '@deuteron/ip';
import { RouterRouteRow, selectFrom } from '@deuteron/model';
import type { Session, Transaction } from '@deuteron/platform/database';
import { allNamed } from '@deuteron/platform/runtime';
import { routesExcept, type ExtraRoute, type RouterRef, type Routers } from '@deuteron/plugins/router';

export const TRANSIT = { cidr: '169.254.0.0/28', router: '169.254.0.1', namespace: '169.254.0.2' } as const;

/** There are none until the router has its transit network. */
export async function peerRoutesOf(session: Session, routerId: string): Promise<ExtraRoute[]> {
  const peers = await session.rows(
    selectFrom('vpn_ext_gws as gateway')
      .innerJoin('vpnservices as service', 'service.router_id', 'gateway.router_id')
      .innerJoin('ipsec_site_connections as c', 'c.vpnservice_id', 'service.id')
      .leftJoin('ipsecpeercidrs as legacy', 'legacy.ipsec_site_connection_id', 'c.id')
      .leftJoin('vpn_endpoints as peer', 'peer.endpoint_group_id', 'c.peer_ep_group_id')
      .select(({ fn }) => fn.coalesce('legacy.cidr', 'peer.endpoint').as('cidr'))
      .where('gateway.router_id', '=', routerId),
  );
  return peers.flatMap(({ cidr }) =>
    cidr === null ? [] : { destination: Cidr.parse(cidr).toString(), nexthop: TRANSIT.namespace },
  );
}

export async function alignPeerRoutes(tx: Transaction, routers: Routers, router: RouterRef): Promise<void> {
  const { wanted, present } = await allNamed({
    wanted: peerRoutesOf(tx, router.id),
    present: tx.find(RouterRouteRow, { router_id: router.id, nexthop: TRANSIT.namespace }),
  });
  await routers.removeRoutes(tx, router, routesExcept(present, wanted));
  const missing = routesExcept(wanted, present);
  // The transit network is IPv4, and a connection that Neutron stored may have IPv6 peers.
  const routable = missing.filter(({ destination }) => versionOf(destination) === 4);
  if (routable.length > 0) await routers.addRoutes(tx, router, routable);
}
