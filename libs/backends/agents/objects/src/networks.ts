import { childrenOf, Listing } from '@deuteron/core/resources';
import {
  AllocationPoolRow,
  NameserverRow,
  NetworkRow,
  SegmentRow,
  storedPortSecurity,
  SubnetRouteRow,
  SubnetRow,
} from '@deuteron/model';
import { EVERYTHING } from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import { columns, inFixedOrder, standardFields, versioned, type ObjectType } from './versioned.js';

const subnets = new Listing({ entity: SubnetRow });
const networks = new Listing({
  entity: NetworkRow,
  select: (all) =>
    all
      .leftJoin('networksecuritybindings as security', 'security.network_id', 't.id')
      .leftJoin('qos_network_policy_bindings as qos', 'qos.network_id', 't.id')
      .select([storedPortSecurity('security').as('port_security_enabled'), 'qos.policy_id as qos_policy_id']),
});

export function segmentObject(row: SegmentRow) {
  return versioned(
    { name: 'NetworkSegment', version: '1.0' },
    columns(
      row,
      'id',
      'network_id',
      'network_type',
      'physical_network',
      'segmentation_id',
      'is_dynamic',
      'segment_index',
    ),
  );
}

export const NETWORK: ObjectType = {
  name: 'Network',
  version: '1.3',
  filters: ['id'],
  async read(session, filters) {
    const rows = await networks.rows(session, { viewer: EVERYTHING, filters });
    const segmentsOf = await childrenOf(
      session,
      SegmentRow,
      'network_id',
      rows.map(({ id }) => id),
    );
    return rows.map((row) =>
      versioned(NETWORK, {
        ...columns(row, 'id', 'project_id', 'name', 'status', 'admin_state_up', 'mtu', 'vlan_transparent'),
        ...standardFields(row),
        qos_policy_id: row.qos_policy_id,
        security: versioned(
          { name: 'NetworkPortSecurity', version: '1.0' },
          { id: row.id, port_security_enabled: Boolean(row.port_security_enabled) },
        ),
        segments: segmentsOf(row.id)
          .sort((a, b) => a.segment_index - b.segment_index)
          .map(segmentObject),
      }),
    );
  },
};

export const SUBNET: ObjectType = {
  name: 'Subnet',
  version: '1.2',
  filters: ['id', 'network_id'],
  async read(session, filters) {
    const rows = await subnets.rows(session, { viewer: EVERYTHING, filters });
    const ids = rows.map(({ id }) => id);
    const { poolsOf, serversOf, routesOf } = await allNamed({
      poolsOf: childrenOf(session, AllocationPoolRow, 'subnet_id', ids),
      serversOf: childrenOf(session, NameserverRow, 'subnet_id', ids),
      routesOf: childrenOf(session, SubnetRouteRow, 'subnet_id', ids),
    });
    return rows.map((row) =>
      versioned(SUBNET, {
        ...columns(row, 'id', 'project_id', 'name', 'network_id', 'segment_id', 'subnetpool_id', 'ip_version', 'cidr'),
        ...columns(row, 'gateway_ip', 'enable_dhcp', 'ipv6_ra_mode', 'ipv6_address_mode'),
        ...standardFields(row),
        allocation_pools: inFixedOrder(poolsOf(row.id), ({ first_ip }) => first_ip).map(
          ({ first_ip: start, last_ip: end, ...pool }) =>
            versioned({ name: 'IPAllocationPool', version: '1.0' }, { ...pool, start, end }),
        ),
        dns_nameservers: serversOf(row.id)
          .sort((a, b) => a.order - b.order)
          .map((server) => versioned({ name: 'DNSNameServer', version: '1.0' }, server)),
        host_routes: inFixedOrder(routesOf(row.id), ({ destination, nexthop }) => `${destination} ${nexthop}`).map(
          (route) => versioned({ name: 'Route', version: '1.0' }, route),
        ),
      }),
    );
  },
};
