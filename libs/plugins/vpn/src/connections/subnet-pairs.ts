import { selectFrom } from '@deuteron/model';
import { sql, STRAIGHT_JOIN, type Session } from '@deuteron/platform/database';

/** Each pair of a local subnet and a peer CIDR is an IPsec policy on the router's agent. */
export async function countSubnetPairs(session: Session, routerId: string): Promise<number> {
  // A connection without a local group has its service's one subnet.
  const local = sql`GREATEST(1, (SELECT COUNT(*) FROM vpn_endpoints WHERE endpoint_group_id = c.local_ep_group_id))`;
  const peers = sql`(SELECT COUNT(*) FROM vpn_endpoints WHERE endpoint_group_id = c.peer_ep_group_id)
    + (SELECT COUNT(*) FROM ipsecpeercidrs WHERE ipsec_site_connection_id = c.id)`;
  const row = await session.row(
    selectFrom('vpnservices as service')
      .modifyFront(STRAIGHT_JOIN)
      .innerJoin('ipsec_site_connections as c', 'c.vpnservice_id', 'service.id')
      .select(sql<string | null>`SUM(${local} * (${peers}))`.as('pairs'))
      .where('service.router_id', '=', routerId),
  );
  return Number(row?.pairs ?? 0);
}
