import { type ExtensionGroup, plugin } from './extension-group.js';

export const VPN_EXTENSIONS: readonly ExtensionGroup[] = [
  {
    needs: plugin('ovn-vpnaas'),
    extensions: [
      ['vpn-aes-ctr', 'VPN support for AES CTR mode', '2024-01-09T09:00:00-00:00', 'AES in counter mode.'],
      ['vpn-agent-scheduler', 'VPN Agent Scheduler', '2016-08-15', 'The agents that host VPN services.'],
      ['vpn-endpoint-groups', 'VPN Endpoint Groups', '2015-08-04', 'Several subnets at either end of a connection.'],
      ['vpn-flavors', 'VPN Service Flavor Extension', '2017-04-19T00:00:00-00:00', 'Flavors of VPN services.'],
      ['vpnaas', 'VPN service', '2013-05-29', 'IPsec connections between routers and other sites.'],
    ],
  },
];
