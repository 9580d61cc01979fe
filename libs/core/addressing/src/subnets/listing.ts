import { childrenOf, EXTERNAL, grantedTo, Listing, SHARED } from '@deuteron/core/resources';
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
import { wants, type Query } from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import { withRange } from './layout.js';
import type { Subnet } from './subnet.resource.js';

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
      ]),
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
  const idsFor = (attribute: string): string[] => (wants(query, attribute) ? rows.map(({ id }) => id) : []);
  const { poolsOf, nameserversOf, routesOf, serviceTypesOf } = await allNamed({
    poolsOf: childrenOf(session, AllocationPoolRow, 'subnet_id', idsFor('allocation_pools')),
    nameserversOf: childrenOf(session, NameserverRow, 'subnet_id', idsFor('dns_nameservers')),
    routesOf: childrenOf(session, SubnetRouteRow, 'subnet_id', idsFor('host_routes')),
    serviceTypesOf: childrenOf(session, SubnetServiceTypeRow, 'subnet_id', idsFor('service_types')),
  });
  return rows.map((row) => ({
    ...row,
    ip_version: row.ip_version as IpVersion,
    enable_dhcp: Boolean(row.enable_dhcp),
    shared: Boolean(row.shared),
    'router:external': Boolean(row['router:external']),
    dns_publish_fixed_ip: row.dns_publish_fixed_ip ?? undefined,
    allocation_pools: sortRanges(
      poolsOf(row.id).map(({ first_ip, last_ip }) => withRange({ start: first_ip, end: last_ip })),
    ).map(({ start, end }) => ({ start, end })),
    dns_nameservers: nameserversOf(row.id)
      .sort((a, b) => a.order - b.order)
      .map(({ address }) => address),
    host_routes: routesOf(row.id).map(({ destination, nexthop }) => ({ destination, nexthop })),
    service_types: serviceTypesOf(row.id).map(({ service_type }) => service_type),
  }));
}
