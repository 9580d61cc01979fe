import {
  EXTERNAL,
  gatheredChildren,
  gatheredRows,
  grantedTo,
  Listing,
  ownOrGranted,
  SHARED,
  type Filter,
} from '@deuteron/core/resources';
import {
  NetworkRbacRow,
  NetworkRow,
  SegmentRow,
  storedFlag,
  storedPortSecurity,
  storedText,
  storedZoneHints,
} from '@deuteron/model';
import { identifier, isAmong, sql, type Session } from '@deuteron/platform/database';
import { isStorable, type Features, type Query } from '@deuteron/platform/rest';
import type { SqlBool } from 'kysely';
import type { Network } from './network.resource.js';

export const visibleNetworks = ownOrGranted(NetworkRbacRow, [SHARED, EXTERNAL]);

function hasSegment(column: keyof SegmentRow): Filter {
  return (values) => {
    const matches = isAmong(
      identifier(column),
      column,
      values.filter((value) => isStorable(String(value))),
    );
    return sql`t.id IN (SELECT network_id FROM networksegments WHERE ${matches})`;
  };
}

const segmentRows = gatheredChildren(SegmentRow, 'network_id', [
  'network_type',
  'physical_network',
  'segmentation_id',
  'is_dynamic',
  'segment_index',
]);

const subnetRows = gatheredRows<{
  id: string;
  ip_version: number;
  segment_id: string | null;
  address_scope_id: string | null;
}>(
  ['id', 'ip_version', 'segment_id', 'address_scope_id'],
  sql`FROM subnets child LEFT JOIN subnetpools pool ON pool.id = child.subnetpool_id WHERE child.network_id = t.id`,
  { address_scope_id: 'pool' },
);

/** A JSON list as text. The client library would parse the result of JSON_ARRAYAGG by itself. */
const ZONES_OF_DHCP_AGENTS = sql<string | null>`(
  SELECT CONCAT('[', GROUP_CONCAT(JSON_QUOTE(availability_zone)), ']')
  FROM networkdhcpagentbindings JOIN agents ON agents.id = dhcp_agent_id
  WHERE network_id = t.id AND availability_zone <> '')`;

export type NetworkListing = ReturnType<typeof networkListing>;

export const networkListing = (features: Features, zones = ZONES_OF_DHCP_AGENTS) =>
  new Listing({
    entity: NetworkRow,
    select: (networks, viewer) =>
      networks
        .leftJoin('externalnetworks as external', 'external.network_id', 't.id')
        .leftJoin('networksecuritybindings as security', 'security.network_id', 't.id')
        .leftJoin('qos_network_policy_bindings as qos', 'qos.network_id', 't.id')
        .leftJoin('networkdnsdomains as dns', 'dns.network_id', 't.id')
        .select((eb) => [
          grantedTo(viewer, NetworkRbacRow).as('shared'),
          eb('external.network_id', 'is not', null).as('router:external'),
          'external.is_default',
          storedFlag('t', 'admin_state_up').as('admin_state_up'),
          storedPortSecurity('security').as('port_security_enabled'),
          'qos.policy_id as qos_policy_id',
          storedText('dns', 'dns_domain').as('dns_domain'),
          (features.has('pvlan')
            ? eb.exists(
                eb
                  .selectFrom('networkpvlan')
                  .select('pvlan')
                  .whereRef('network_id', '=', 't.id')
                  .where('pvlan', '=', true),
              )
            : sql<SqlBool>`FALSE`
          ).as('pvlan'),
          zones.as('zones'),
          segmentRows.column.as('segment_rows'),
          subnetRows.column.as('subnet_rows'),
        ]),
    onlyFor: {
      zones: ['availability_zones'],
      segment_rows: ['segments', 'provider:network_type', 'provider:physical_network', 'provider:segmentation_id'],
      subnet_rows: ['subnets', 'ipv4_address_scope', 'ipv6_address_scope', 'l2_adjacency'],
    },
    filters: {
      'provider:network_type': hasSegment('network_type'),
      'provider:physical_network': hasSegment('physical_network'),
      'provider:segmentation_id': hasSegment('segmentation_id'),
    },
    visible: visibleNetworks,
  });

function providerView(gathered: string | null): Partial<Network> {
  const segments = segmentRows
    .rowsIn(gathered)
    .filter(({ is_dynamic }) => is_dynamic === '0')
    .sort((a, b) => Number(a.segment_index) - Number(b.segment_index))
    .map((segment) => ({
      'provider:network_type': segment.network_type,
      'provider:physical_network': segment.physical_network,
      'provider:segmentation_id': segment.segmentation_id === null ? null : Number(segment.segmentation_id),
    }));
  if (segments.length > 1) return { segments };
  return (
    segments[0] ?? {
      'provider:network_type': null,
      'provider:physical_network': null,
      'provider:segmentation_id': null,
    }
  );
}

function subnetsView(
  gathered: string | null,
): Pick<Network, 'subnets' | 'ipv4_address_scope' | 'ipv6_address_scope' | 'l2_adjacency'> {
  // In Neutron's order, so that a client's `subnets[0]` is the same subnet after a takeover.
  const subnets = subnetRows.rowsIn(gathered).sort((a, b) => (a.id < b.id ? -1 : 1));
  const scope = (version: number): string | null =>
    subnets.find(({ ip_version, address_scope_id }) => Number(ip_version) === version && address_scope_id)
      ?.address_scope_id ?? null;
  return {
    subnets: subnets.map(({ id }) => id),
    ipv4_address_scope: scope(4),
    ipv6_address_scope: scope(6),
    l2_adjacency: subnets.every(({ segment_id }) => segment_id === null),
  };
}

export async function readNetworks(listing: NetworkListing, session: Session, query: Query): Promise<Network[]> {
  const rows = await listing.rows(session, query);
  return rows.map((row) => ({
    ...row,
    ...providerView(row.segment_rows),
    ...subnetsView(row.subnet_rows),
    admin_state_up: Boolean(row.admin_state_up),
    status: row.status ?? 'ACTIVE',
    shared: Boolean(row.shared),
    'router:external': Boolean(row['router:external']),
    is_default: row.is_default ?? undefined,
    port_security_enabled: Boolean(row.port_security_enabled),
    pvlan: Boolean(row.pvlan),
    availability_zone_hints: storedZoneHints(row.availability_zone_hints),
    availability_zones: [...new Set(storedZoneHints(row.zones))],
  }));
}
