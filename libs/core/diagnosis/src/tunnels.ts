import { Cidr } from '@deuteron/ip';
import { selectFrom } from '@deuteron/model';
import { gathered, scattered, sql, type Session } from '@deuteron/platform/database';

export interface Tunnel {
  id: string;
  name: string | null;
  status: string;
  enabled: number;
  peer_address: string;
  router_id: string;
  transit_port_id: string | null;
  transit_network_id: string | null;
  local_cidrs: string[];
  peer_cidrs: string[];
}

/** A connection's CIDRs are in endpoint groups, or else in its service's subnet and its own `peer_cidrs`. */
const LOCAL_CIDRS = sql<string | null>`COALESCE(
  (SELECT ${gathered(sql`cidr`)} FROM vpn_endpoints JOIN subnets ON subnets.id = endpoint WHERE endpoint_group_id = local_ep_group_id),
  (SELECT ${gathered(sql`cidr`)} FROM subnets WHERE subnets.id = vpnservices.subnet_id))`;
const PEER_CIDRS = sql<string | null>`COALESCE(
  (SELECT ${gathered(sql`endpoint`)} FROM vpn_endpoints WHERE endpoint_group_id = peer_ep_group_id),
  (SELECT ${gathered(sql`cidr`)} FROM ipsecpeercidrs WHERE ipsec_site_connection_id = connection.id))`;

/** The site connections of some routers. */
export async function readTunnels(session: Session, routerIds: readonly string[]): Promise<Tunnel[]> {
  const rows = await session.rows(
    selectFrom('ipsec_site_connections as connection')
      .innerJoin('vpnservices', 'vpnservices.id', 'connection.vpnservice_id')
      .leftJoin('vpn_ext_gws', 'vpn_ext_gws.router_id', 'vpnservices.router_id')
      .select([
        'connection.id',
        'connection.name',
        'connection.status',
        sql<number>`connection.admin_state_up AND vpnservices.admin_state_up`.as('enabled'),
        'peer_address',
        'vpnservices.router_id',
        'transit_port_id',
        'transit_network_id',
        LOCAL_CIDRS.as('local'),
        PEER_CIDRS.as('peer'),
      ])
      .where('vpnservices.router_id', 'in', routerIds)
      .orderBy('connection.name')
      .orderBy('connection.id'),
  );
  return rows.map(({ local, peer, ...tunnel }) => ({
    ...tunnel,
    local_cidrs: scattered(local),
    peer_cidrs: scattered(peer),
  }));
}

export function tunnelBetween(tunnels: readonly Tunnel[], local: string, peer: string): Tunnel | undefined {
  const has = (cidrs: readonly string[], address: string) => cidrs.some((cidr) => Cidr.parse(cidr).has(address));
  return tunnels.find(({ local_cidrs, peer_cidrs }) => has(local_cidrs, local) && has(peer_cidrs, peer));
}
