import type { LoadContext, Revised } from '@deuteron/backends/ovn/engine';
import { DeviceOwner, selectFrom, storedPortType, type PortForwardingRow } from '@deuteron/model';
import { precompiled, sql, STRAIGHT_JOIN, type Session, type SqlList } from '@deuteron/platform/database';
import { allNamed } from '@deuteron/platform/runtime';
import { childrenBy } from '../common.js';
import { IS_OVN_ROUTER } from '../routers/load.js';
import { vipPortsServedBy } from './octavia.js';

export type Forwarding = Omit<PortForwardingRow, 'id' | 'standard_attr_id' | 'internal_neutron_port_id'>;

interface FloatingIpColumns extends Revised {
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

export interface FloatingIpState extends FloatingIpColumns {
  readonly forwardings: readonly Forwarding[];
  /** The networks of the router's interfaces. Read only where there are forwardings. */
  readonly network_ids: readonly string[];
  /** The VIP ports of the load balancers that have the fixed address as a member. */
  readonly vips: readonly { port_id: string; has_floating_ip: boolean }[];
}

const FIXED_SUBNET_ID = sql<string | null>`(SELECT MIN(subnet_id) FROM ipallocations FORCE INDEX (port_id)
  WHERE port_id = floatingips.fixed_port_id AND ip_address = floatingips.fixed_ip_address)`;

const floatingIpsQuery = precompiled((ids: SqlList<string>) =>
  selectFrom('floatingips')
    .modifyFront(STRAIGHT_JOIN)
    .innerJoin('standardattributes', 'standardattributes.id', 'floatingips.standard_attr_id')
    .innerJoin('ports', 'ports.id', 'floatingips.floating_port_id')
    .leftJoin('routers', (join) => join.onRef('routers.id', '=', 'floatingips.router_id').on(IS_OVN_ROUTER))
    .select((eb) => [
      'floatingips.id',
      'floatingips.standard_attr_id',
      'revision_number',
      'floating_ip_address',
      'floating_network_id',
      'mac_address',
      'fixed_port_id',
      'fixed_ip_address',
      'routers.id as router_id',
      FIXED_SUBNET_ID.as('fixed_subnet_id'),
      eb
        .selectFrom('routerports')
        .modifyFront(STRAIGHT_JOIN)
        .innerJoin('ports as gateway', 'gateway.id', 'routerports.port_id')
        .select('routerports.port_id')
        .whereRef('routerports.router_id', '=', 'routers.id')
        .where(storedPortType('routerports'), '=', DeviceOwner.routerGateway)
        .whereRef('gateway.network_id', '=', 'floatingips.floating_network_id')
        .orderBy((eb) => eb('routerports.port_id', '<=>', eb.ref('routers.gw_port_id')), 'desc')
        .orderBy('routerports.port_id')
        .limit(1)
        .as('gateway_port_id'),
    ])
    .where('floatingips.id', 'in', ids),
);

const forwardingsQuery = precompiled((ids: SqlList<string>) =>
  selectFrom('portforwardings')
    .select([
      'floatingip_id',
      'protocol',
      'internal_ip_address',
      'internal_port_start',
      'internal_port_end',
      'external_port_start',
      'external_port_end',
    ])
    .where('floatingip_id', 'in', ids),
);

const routerNetworksQuery = precompiled((ids: SqlList<string>) =>
  selectFrom('floatingips')
    .distinct()
    .modifyFront(STRAIGHT_JOIN)
    .innerJoin('routerports', 'routerports.router_id', 'floatingips.router_id')
    .innerJoin('ports', 'ports.id', 'routerports.port_id')
    .select(['floatingips.id', 'ports.network_id'])
    .where('floatingips.id', 'in', ids)
    .where('fixed_port_id', 'is', null)
    .where('device_owner', '<>', DeviceOwner.routerGateway),
);

async function portsWithFloatingIps(session: Session, portIds: readonly string[]): Promise<Set<string | null>> {
  if (portIds.length === 0) return new Set();
  const rows = await session.rows(
    selectFrom('floatingips').select('fixed_port_id').where('fixed_port_id', 'in', portIds),
  );
  return new Set(rows.map(({ fixed_port_id }) => fixed_port_id));
}

/** One round trip, and a second for the members of load balancers. */
export async function loadFloatingIps(
  session: Session,
  ids: readonly string[],
  { observed }: LoadContext,
): Promise<FloatingIpState[]> {
  const { floatingIps, forwardings, networks } = await allNamed({
    floatingIps: session.rows(floatingIpsQuery(ids)),
    forwardings: session.rows(forwardingsQuery(ids)),
    networks: session.rows(routerNetworksQuery(ids)),
  });
  const vipsOf = ({ fixed_ip_address, fixed_subnet_id }: FloatingIpColumns) =>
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
