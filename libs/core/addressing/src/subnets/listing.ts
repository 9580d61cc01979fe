import { EXTERNAL, gatheredChildren, grantedTo, Listing, SHARED } from '@deuteron/core/resources';
import { sortRanges, type IpVersion } from '@deuteron/ip';
import {
  AllocationPoolRow,
  NameserverRow,
  NetworkRbacRow,
  storedFlag,
  SubnetRouteRow,
  SubnetRow,
  SubnetServiceTypeRow,
} from '@deuteron/model';
import { sql, type Session } from '@deuteron/platform/database';
import type { Query } from '@deuteron/platform/rest';
import { withRange } from './layout.js';
import type { Subnet } from './subnet.resource.js';

const pools = gatheredChildren(AllocationPoolRow, 'subnet_id', ['first_ip', 'last_ip']);
const nameservers = gatheredChildren(NameserverRow, 'subnet_id', ['address', 'order']);
const routes = gatheredChildren(SubnetRouteRow, 'subnet_id', ['destination', 'nexthop']);
const serviceTypes = gatheredChildren(SubnetServiceTypeRow, 'subnet_id', ['service_type']);

const listing = new Listing({
  entity: SubnetRow,
  select: (subnets, viewer) =>
    subnets
      .leftJoin('networks as network', 'network.id', 't.network_id')
      .leftJoin('externalnetworks as external', 'external.network_id', 't.network_id')
      .leftJoin('subnet_dns_publish_fixed_ips as publication', 'publication.subnet_id', 't.id')
      .select((eb) => [
        storedFlag('t', 'enable_dhcp').as('enable_dhcp'),
        grantedTo(viewer, NetworkRbacRow, eb.ref('t.network_id')).as('shared'),
        eb('external.network_id', 'is not', null).as('router:external'),
        'network.project_id as network:project_id',
        'publication.dns_publish_fixed_ip',
        pools.column.as('allocation_pools'),
        nameservers.column.as('dns_nameservers'),
        routes.column.as('host_routes'),
        serviceTypes.column.as('service_types'),
      ]),
  onlyFor: { allocation_pools: [], dns_nameservers: [], host_routes: [], service_types: [] },
  filters: {
    dns_publish_fixed_ip: (values) => sql`${storedFlag('publication', 'dns_publish_fixed_ip')} IN (${values})`,
  },
  visible: (viewer, eb) => [
    eb('t.project_id', '=', viewer.projectId),
    grantedTo(viewer, NetworkRbacRow, eb.ref('t.network_id'), [SHARED, EXTERNAL]),
  ],
});

/** `dns_publish_fixed_ip` is left out where it is not set. */
export async function readSubnets(session: Session, query: Query): Promise<Subnet[]> {
  const rows = await listing.rows(session, query);
  return rows.map((row) => ({
    ...row,
    ip_version: row.ip_version as IpVersion,
    enable_dhcp: Boolean(row.enable_dhcp),
    shared: Boolean(row.shared),
    'router:external': Boolean(row['router:external']),
    dns_publish_fixed_ip: row.dns_publish_fixed_ip ?? undefined,
    allocation_pools: sortRanges(
      pools.rowsIn(row.allocation_pools).map(({ first_ip, last_ip }) => withRange({ start: first_ip, end: last_ip })),
    ).map(({ start, end }) => ({ start, end })),
    dns_nameservers: nameservers
      .rowsIn(row.dns_nameservers)
      .sort((a, b) => Number(a.order) - Number(b.order))
      .map(({ address }) => address),
    host_routes: routes.rowsIn(row.host_routes),
    service_types: serviceTypes.rowsIn(row.service_types).map(({ service_type }) => service_type),
  }));
}
