import { Cidr } from '@deuteron/ip';
import { gathered, scattered, sql, type Session, type Sql } from '@deuteron/platform/database';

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

/** The site connections whose `vpnservices` row meets a condition. Their CIDRs may be in endpoint groups or not. */
export async function readTunnels(session: Session, condition: Sql): Promise<Tunnel[]> {
  const rows = await session.rows<Tunnel & Record<'local' | 'peer', string | null>>(sql`
    SELECT connection.id, connection.name, connection.status, connection.admin_state_up AND vpnservices.admin_state_up AS enabled,
      peer_address, vpnservices.router_id, transit_port_id, transit_network_id,
      COALESCE(
        (SELECT ${gathered(sql`cidr`)} FROM vpn_endpoints JOIN subnets ON subnets.id = endpoint WHERE endpoint_group_id = local_ep_group_id),
        (SELECT ${gathered(sql`cidr`)} FROM subnets WHERE subnets.id = vpnservices.subnet_id)) AS local,
      COALESCE(
        (SELECT ${gathered(sql`endpoint`)} FROM vpn_endpoints WHERE endpoint_group_id = peer_ep_group_id),
        (SELECT ${gathered(sql`cidr`)} FROM ipsecpeercidrs WHERE ipsec_site_connection_id = connection.id)) AS peer
    FROM ipsec_site_connections connection JOIN vpnservices ON vpnservices.id = vpnservice_id
      LEFT JOIN vpn_ext_gws ON vpn_ext_gws.router_id = vpnservices.router_id
    WHERE ${condition} ORDER BY connection.name, connection.id`);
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
