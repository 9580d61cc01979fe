import { firewallPlugin } from '@deuteron/plugins/firewall';
import type { OvnPlugin } from '../plugin.js';
import { explainFirewallAcl } from './explain.js';
import { firewallGroup } from './groups.js';

export const OVN_FIREWALL: OvnPlugin = {
  plugin: firewallPlugin,
  backend: {
    plugin: firewallPlugin.name,
    names: [firewallPlugin.name, ...firewallPlugin.otherNames],
    aliases: () => [],
    providers: [
      {
        serviceType: 'FIREWALL_V2',
        name: 'fwaas_db',
        driver: 'neutron_fwaas.services.firewall.service_drivers.ovn.firewall_l3_driver.OVNFwaasDriver',
      },
    ],
  },
  changeKinds: ['firewall_group', 'firewall_policy'],
  kinds: [firewallGroup],
  explainAcl: explainFirewallAcl,
};
