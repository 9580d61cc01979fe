/** The gateway reads VPN objects itself, and `vpnaas` reads them for its writes. */
import { childrenOf, Listing } from '@deuteron/core/resources';
import {
  EndpointGroupRow,
  EndpointRow,
  IkePolicyRow,
  IpsecPolicyRow,
  PeerCidrRow,
  SiteConnectionRow,
  VpnServiceRow,
} from '@deuteron/model';
import { sql, type Session } from '@deuteron/platform/database';
import type { Query } from '@deuteron/platform/rest';
import type { SiteConnection } from './connections/connection.resource.js';
import type { EndpointGroup } from './endpoint-groups/endpoint-group.resource.js';
import type { IkePolicy, IpsecPolicy } from './policies/policy.resource.js';
import type { VpnService } from './services/service.resource.js';

const ikeListing = new Listing({ entity: IkePolicyRow });
const ipsecListing = new Listing({ entity: IpsecPolicyRow });
const serviceListing = new Listing({ entity: VpnServiceRow });
const connectionListing = new Listing({ entity: SiteConnectionRow });
const groupListing = new Listing({
  entity: EndpointGroupRow,
  select: (groups) => groups.select(sql<EndpointGroup['type']>`CONCAT(t.endpoint_type)`.as('type')),
});

function withLifetime<Row extends IkePolicyRow | IpsecPolicyRow>(row: Row): Row & Pick<IkePolicy, 'lifetime'> {
  return { ...row, lifetime: { units: row.lifetime_units, value: row.lifetime_value } };
}

export function idsOf(objects: readonly { id: string }[]): string[] {
  return objects.map(({ id }) => id);
}

export async function readIkePolicies(session: Session, query: Query): Promise<IkePolicy[]> {
  return (await ikeListing.rows(session, query)).map(withLifetime);
}

export async function readIpsecPolicies(session: Session, query: Query): Promise<IpsecPolicy[]> {
  return (await ipsecListing.rows(session, query)).map(withLifetime);
}

export function readServices(session: Session, query: Query): Promise<VpnService[]> {
  return serviceListing.rows(session, query);
}

export async function readEndpointGroups(session: Session, query: Query): Promise<EndpointGroup[]> {
  const rows = await groupListing.rows(session, query);
  const endpointsOf = await childrenOf(session, EndpointRow, 'endpoint_group_id', idsOf(rows));
  return rows.map((row) => ({ ...row, endpoints: endpointsOf(row.id).map(({ endpoint }) => endpoint) }));
}

export async function readConnections(session: Session, query: Query): Promise<SiteConnection[]> {
  const rows = await connectionListing.rows(session, query);
  const peersOf = await childrenOf(session, PeerCidrRow, 'ipsec_site_connection_id', idsOf(rows));
  return rows.map((row) => ({
    ...row,
    dpd: { action: row.dpd_action, interval: row.dpd_interval, timeout: row.dpd_timeout },
    peer_cidrs: peersOf(row.id).map(({ cidr }) => cidr),
  }));
}
