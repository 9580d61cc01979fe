import type { LoadContext, Revised } from '@deuteron/backends/ovn/engine';
import { DeviceOwner, storedPortType, type PortForwardingRow } from '@deuteron/model';
import { sql, type Session } from '@deuteron/platform/database';
import { childrenBy, joinRevision } from '../common.js';
import { IS_SERVED } from '../routers/load.js';
import { vipPortsServedBy } from './octavia.js';

export type Forwarding = Omit<PortForwardingRow, 'id' | 'standard_attr_id' | 'internal_neutron_port_id'>;

interface FloatingIpFacts extends Revised {
  readonly floating_ip_address: string;
  readonly floating_network_id: string;
  readonly mac_address: string;
  readonly fixed_port_id: string | null;
  readonly fixed_ip_address: string | null;
  readonly fixed_subnet_id: string | null;
  /** Not set for a router that another back end serves. */
  readonly router_id: string | null;
  /** The router's gateway on the floating network. */
  readonly gateway_port_id: string | null;
}

export interface FloatingIpState extends FloatingIpFacts {
  readonly forwardings: readonly Forwarding[];
  /** The networks of the router's interfaces. Read only where there are forwardings. */
  readonly network_ids: readonly string[];
  /** The VIP ports of the load balancers that have the fixed address as a member. */
  readonly vips: readonly { port_id: string; has_floating_ip: boolean }[];
}

async function portsWithFloatingIps(session: Session, portIds: readonly string[]): Promise<Set<string>> {
  if (portIds.length === 0) return new Set();
  const rows = await session.rows<{ fixed_port_id: string }>(
    sql`SELECT fixed_port_id FROM floatingips WHERE fixed_port_id IN (${portIds})`,
  );
  return new Set(rows.map(({ fixed_port_id }) => fixed_port_id));
}

/** One round trip, and a second for the members of load balancers. */
export async function loadFloatingIps(
  session: Session,
  ids: readonly string[],
  { observed }: LoadContext,
): Promise<FloatingIpState[]> {
  const [floatingIps, forwardings, networks] = await Promise.all([
    session.rows<FloatingIpFacts>(sql`
      SELECT STRAIGHT_JOIN floatingips.id, floatingips.standard_attr_id, revision_number, floating_ip_address,
        floating_network_id, mac_address, fixed_port_id, fixed_ip_address, routers.id AS router_id,
        (SELECT MIN(subnet_id) FROM ipallocations FORCE INDEX (port_id)
          WHERE port_id = fixed_port_id AND ip_address = fixed_ip_address) AS fixed_subnet_id,
        (SELECT port_id FROM routerports STRAIGHT_JOIN ports gateway ON gateway.id = port_id
          WHERE routerports.router_id = routers.id AND ${storedPortType('routerports')} = ${DeviceOwner.routerGateway}
            AND gateway.network_id = floating_network_id
          ORDER BY port_id <=> routers.gw_port_id DESC, port_id LIMIT 1) AS gateway_port_id
      FROM floatingips ${joinRevision('floatingips')} JOIN ports ON ports.id = floating_port_id
      LEFT JOIN routers ON routers.id = floatingips.router_id AND ${IS_SERVED}
      WHERE floatingips.id IN (${ids})`),
    session.rows<Forwarding>(sql`
      SELECT floatingip_id, protocol, internal_ip_address, internal_port_start, internal_port_end, external_port_start,
        external_port_end
      FROM portforwardings WHERE floatingip_id IN (${ids})`),
    session.rows<{ id: string; network_id: string }>(sql`
      SELECT DISTINCT STRAIGHT_JOIN floatingips.id, network_id
      FROM floatingips JOIN routerports ON routerports.router_id = floatingips.router_id JOIN ports ON ports.id = port_id
      WHERE floatingips.id IN (${ids}) AND fixed_port_id IS NULL AND device_owner <> ${DeviceOwner.routerGateway}`),
  ]);
  const vipsOf = ({ fixed_ip_address, fixed_subnet_id }: FloatingIpFacts) =>
    fixed_ip_address && fixed_subnet_id ? vipPortsServedBy(observed, fixed_ip_address, fixed_subnet_id) : [];
  const floating = await portsWithFloatingIps(session, floatingIps.flatMap(vipsOf));
  const forwardingsOf = childrenBy(forwardings, ({ floatingip_id }) => floatingip_id);
  const networksOf = childrenBy(networks, ({ id }) => id);
  return floatingIps.map((floatingIp) => ({
    ...floatingIp,
    forwardings: forwardingsOf(floatingIp.id),
    network_ids: networksOf(floatingIp.id).map(({ network_id }) => network_id),
    vips: vipsOf(floatingIp).map((port_id) => ({ port_id, has_floating_ip: floating.has(port_id) })),
  }));
}
