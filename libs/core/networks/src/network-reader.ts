import { childrenOf, EXTERNAL, grantedTo, Listing, ownOrGranted, SHARED, type Filter } from '@deuteron/core/resources';
import {
  NetworkRbacRow,
  NetworkRow,
  SegmentRow,
  storedFlag,
  storedPortSecurity,
  storedText,
  storedZoneHints,
  type Flag,
} from '@deuteron/model';
import { sql, type Session, type Sql } from '@deuteron/platform/database';
import { isStorable, type Query } from '@deuteron/platform/rest';
import type { Network } from './network.resource.js';

interface Joined {
  shared: number;
  'router:external': number;
  is_default: boolean | null;
  admin_state_up: Flag;
  port_security_enabled: Flag;
  qos_policy_id: string | null;
  dns_domain: string;
  zones_in_ovn: string | null;
}

interface SubnetFacts {
  id: string;
  network_id: string;
  ip_version: number;
  segment_id: string | null;
  address_scope_id: string | null;
}

export const visibleNetworks = ownOrGranted(NetworkRbacRow, [SHARED, EXTERNAL]);

function hasSegment(column: Sql): Filter {
  return (values) => sql`t.id IN (
    SELECT network_id FROM networksegments WHERE ${column} IN (${values.filter((value) => isStorable(String(value)))}))`;
}

const listing = new Listing<NetworkRow, Joined>({
  entity: NetworkRow,
  joins: sql`
    LEFT JOIN externalnetworks external ON external.network_id = t.id
    LEFT JOIN networksecuritybindings security ON security.network_id = t.id
    LEFT JOIN qos_network_policy_bindings qos ON qos.network_id = t.id
    LEFT JOIN networkdnsdomains dns ON dns.network_id = t.id`,
  columns: (viewer) => ({
    shared: grantedTo(viewer, NetworkRbacRow),
    'router:external': sql`external.network_id IS NOT NULL`,
    is_default: sql`external.is_default`,
    admin_state_up: storedFlag('t', 'admin_state_up'),
    port_security_enabled: storedPortSecurity('security'),
    qos_policy_id: sql`qos.policy_id`,
    dns_domain: storedText('dns', 'dns_domain'),
    // The hints are what the switch says of its zones, once there is a switch.
    zones_in_ovn: sql`(SELECT t.availability_zone_hints FROM ovn_revision_numbers WHERE resource_uuid = t.id AND resource_type = 'networks')`,
  }),
  filters: {
    'provider:network_type': hasSegment(sql`network_type`),
    'provider:physical_network': hasSegment(sql`physical_network`),
    'provider:segmentation_id': hasSegment(sql`segmentation_id`),
  },
  visible: visibleNetworks,
});

function providerView(rows: readonly SegmentRow[]): Partial<Network> {
  const segments = rows
    .filter(({ is_dynamic }) => !is_dynamic)
    .sort((a, b) => a.segment_index - b.segment_index)
    .map((segment) => ({
      'provider:network_type': segment.network_type,
      'provider:physical_network': segment.physical_network,
      'provider:segmentation_id': segment.segmentation_id,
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
  subnets: readonly SubnetFacts[],
): Pick<Network, 'subnets' | 'ipv4_address_scope' | 'ipv6_address_scope' | 'l2_adjacency'> {
  const scope = (version: number): string | null =>
    subnets.find(({ ip_version, address_scope_id }) => ip_version === version && address_scope_id)?.address_scope_id ??
    null;
  return {
    subnets: subnets.map(({ id }) => id),
    ipv4_address_scope: scope(4),
    ipv6_address_scope: scope(6),
    l2_adjacency: subnets.every(({ segment_id }) => segment_id === null),
  };
}

export async function readNetworks(session: Session, query: Query): Promise<Network[]> {
  const rows = await listing.rows(session, query);
  if (rows.length === 0) return [];
  const ids = rows.map(({ id }) => id);
  const [segmentsOf, subnets] = await Promise.all([
    childrenOf(session, SegmentRow, 'network_id', ids),
    // In Neutron's order, so that a client's `subnets[0]` is the same subnet after a takeover.
    session.rows<SubnetFacts>(sql`
      SELECT s.id, s.network_id, s.ip_version, s.segment_id, pool.address_scope_id
      FROM subnets s LEFT JOIN subnetpools pool ON pool.id = s.subnetpool_id
      WHERE s.network_id IN (${ids}) ORDER BY s.id`),
  ]);
  const subnetsOf = Map.groupBy(subnets, ({ network_id }) => network_id);
  return rows.map((row) => ({
    ...row,
    ...providerView(segmentsOf(row.id)),
    ...subnetsView(subnetsOf.get(row.id) ?? []),
    admin_state_up: Boolean(row.admin_state_up),
    status: row.status ?? 'ACTIVE',
    shared: Boolean(row.shared),
    'router:external': Boolean(row['router:external']),
    is_default: row.is_default ?? undefined,
    port_security_enabled: Boolean(row.port_security_enabled),
    availability_zone_hints: storedZoneHints(row.availability_zone_hints),
    availability_zones: storedZoneHints(row.zones_in_ovn),
  }));
}
