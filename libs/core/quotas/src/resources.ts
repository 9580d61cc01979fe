import {
  AddressGroupRbacRow,
  AddressScopeRbacRow,
  EndpointGroupRow,
  FloatingIpRow,
  IkePolicyRow,
  IpsecPolicyRow,
  NetworkRbacRow,
  NetworkRow,
  PortRow,
  QosPolicyRbacRow,
  RouterRow,
  SecurityGroupRbacRow,
  SecurityGroupRow,
  SecurityGroupRuleRow,
  SiteConnectionRow,
  SubnetPoolRbacRow,
  SubnetPoolRow,
  SubnetRow,
  TrunkRow,
  VpnServiceRow,
} from '@deuteron/model';
import type { Entity, Session } from '@deuteron/platform/database';

interface Limited {
  /** Where its objects are counted. */
  readonly tables: readonly Entity<{ project_id: string | null }>[];
  readonly extension?: string;
  /** How many creates of one project can be under way without waiting for each other, if more than one. */
  readonly stripes?: number;
}

const RESOURCES = {
  network: { tables: [NetworkRow] },
  subnet: { tables: [SubnetRow] },
  subnetpool: { tables: [SubnetPoolRow] },
  port: { tables: [PortRow], stripes: 16 },
  security_group: { tables: [SecurityGroupRow] },
  security_group_rule: { tables: [SecurityGroupRuleRow] },
  rbac_policy: {
    tables: [
      NetworkRbacRow,
      SecurityGroupRbacRow,
      AddressGroupRbacRow,
      AddressScopeRbacRow,
      SubnetPoolRbacRow,
      QosPolicyRbacRow,
    ],
  },
  router: { tables: [RouterRow], extension: 'router' },
  // This limit holds for each router, so a project as a whole uses none of it.
  router_route: { tables: [], extension: 'extraroute' },
  floatingip: { tables: [FloatingIpRow], extension: 'router' },
  trunk: { tables: [TrunkRow], extension: 'trunk' },
  ikepolicy: { tables: [IkePolicyRow], extension: 'vpnaas' },
  ipsecpolicy: { tables: [IpsecPolicyRow], extension: 'vpnaas' },
  vpnservice: { tables: [VpnServiceRow], extension: 'vpnaas' },
  ipsec_site_connection: { tables: [SiteConnectionRow], extension: 'vpnaas' },
  endpoint_group: { tables: [EndpointGroupRow], extension: 'vpn-endpoint-groups' },
} satisfies Record<string, Limited>;

export type QuotaResource = keyof typeof RESOURCES;

export const LIMITED: Readonly<Record<QuotaResource, Limited>> = RESOURCES;
export const QUOTA_RESOURCES = Object.keys(RESOURCES) as QuotaResource[];

export async function usageOf(session: Session, resource: QuotaResource, project_id: string): Promise<number> {
  const counts = await Promise.all(LIMITED[resource].tables.map((table) => session.count(table, { project_id })));
  return counts.reduce((sum, count) => sum + count, 0);
}
