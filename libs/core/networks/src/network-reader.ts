import { childrenOf, EXTERNAL, grantedTo, Listing, ownOrGranted, SHARED, type Filter } from '@deuteron/core/resources';
import {
  NetworkRbacRow,
  NetworkRow,
  SegmentRow,
  selectFrom,
  storedFlag,
  storedPortSecurity,
  storedText,
  storedZoneHints,
} from '@deuteron/model';
import { identifier, isAmong, precompiled, sql, type Session, type SqlList } from '@deuteron/platform/database';
import { isStorable, type Query } from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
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

/** In Neutron's order, so that a client's `subnets[0]` is the same subnet after a takeover. */
const subnetsOfNetworks = precompiled((networkIds: SqlList<string>) =>
  selectFrom('subnets as s')
    .leftJoin('subnetpools as pool', 'pool.id', 's.subnetpool_id')
    .select(['s.id', 's.network_id', 's.ip_version', 's.segment_id', 'pool.address_scope_id'])
    .where('s.network_id', 'in', networkIds)
    .orderBy('s.id'),
);

type SubnetFacts = ReturnType<typeof subnetsOfNetworks>['row'];

/** A JSON list as text. The client library would parse the result of JSON_ARRAYAGG by itself. */
const ZONES_OF_DHCP_AGENTS = sql<string | null>`(
  SELECT CONCAT('[', GROUP_CONCAT(JSON_QUOTE(availability_zone)), ']')
  FROM networkdhcpagentbindings JOIN agents ON agents.id = dhcp_agent_id
  WHERE network_id = t.id AND availability_zone <> '')`;

export type NetworkListing = ReturnType<typeof networkListing>;

export const networkListing = (zones = ZONES_OF_DHCP_AGENTS) =>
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
          zones.as('zones'),
        ]),
    filters: {
      'provider:network_type': hasSegment('network_type'),
      'provider:physical_network': hasSegment('physical_network'),
      'provider:segmentation_id': hasSegment('segmentation_id'),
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

export async function readNetworks(listing: NetworkListing, session: Session, query: Query): Promise<Network[]> {
  const rows = await listing.rows(session, query);
  if (rows.length === 0) return [];
  const ids = rows.map(({ id }) => id);
  const { segmentsOf, subnets } = await allNamed({
    segmentsOf: childrenOf(session, SegmentRow, 'network_id', ids),
    subnets: session.rows(subnetsOfNetworks(ids)),
  });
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
    availability_zones: [...new Set(storedZoneHints(row.zones))],
  }));
}
