import type { Plugin } from '@deuteron/core/extensions';
import { EndpointGroupRow, IkePolicyRow, IpsecPolicyRow, SiteConnectionRow, VpnServiceRow } from '@deuteron/model';
import { VpnRouterHooks, VpnSubnetHooks } from './hooks.js';
import { VpnApiModule } from './vpn.module.js';

const EXTENSIONS = [
  {
    extensions: [
      ['vpn-aes-ctr', 'VPN support for AES CTR mode', '2024-01-09T09:00:00-00:00', 'AES in counter mode.'],
      ['vpn-endpoint-groups', 'VPN Endpoint Groups', '2015-08-04', 'Several subnets at either end of a connection.'],
      ['vpn-flavors', 'VPN Service Flavor Extension', '2017-04-19T00:00:00-00:00', 'Flavors of VPN services.'],
      ['vpnaas', 'VPN service', '2013-05-29', 'IPsec connections between routers and other sites.'],
    ],
  },
  {
    dependsOnBackend: true,
    extensions: [['vpn-agent-scheduler', 'VPN Agent Scheduler', '2016-08-15', 'The agents that host VPN services.']],
  },
] as const;

const QUOTAS = {
  ikepolicy: { tables: [IkePolicyRow], capped: true },
  ipsecpolicy: { tables: [IpsecPolicyRow], capped: true },
  vpnservice: { tables: [VpnServiceRow], capped: true },
  ipsec_site_connection: { tables: [SiteConnectionRow], capped: true },
  endpoint_group: { tables: [EndpointGroupRow], capped: true },
} as const;

declare module '@deuteron/core/extensions' {
  interface Plugins {
    vpnaas: { extensions: typeof EXTENSIONS; quotas: typeof QUOTAS };
  }
}

export const vpnPlugin: Plugin = {
  name: 'vpnaas',
  needsBackend: true,
  extensions: EXTENSIONS,
  quotas: QUOTAS,
  module: VpnApiModule,
  hooks: [VpnRouterHooks, VpnSubnetHooks],
};
