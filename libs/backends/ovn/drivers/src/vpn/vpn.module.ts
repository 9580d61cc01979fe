import type { PluginBackend } from '@deuteron/core/extensions';
import { Ml2Module } from '@deuteron/core/ml2';
import { NetworksModule } from '@deuteron/core/networks';
import { PortsModule } from '@deuteron/core/ports';
import { RoutingModule } from '@deuteron/plugins/router';
import { VpnBackend } from '@deuteron/plugins/vpn';
import { Global, Module } from '@nestjs/common';
import { VpnScheduler } from './scheduler.js';
import { OvnVpnAgents } from './vpn-agents.js';
import { OvnVpnBackend } from './vpn-backend.js';
import { VpnGateways } from './vpn-gateways.js';

@Global()
@Module({
  imports: [Ml2Module, NetworksModule, PortsModule, RoutingModule],
  providers: [{ provide: VpnBackend, useClass: OvnVpnBackend }, OvnVpnAgents, VpnGateways, VpnScheduler],
  exports: [VpnBackend],
})
class OvnVpnModule {}

export const OVN_VPNAAS: PluginBackend = {
  plugin: 'vpnaas',
  names: ['ovn-vpnaas', 'neutron_vpnaas.services.vpn.ovn_plugin.VPNOVNDriverPlugin'],
  aliases: () => ['vpn-agent-scheduler'],
  providers: [
    {
      serviceType: 'VPN',
      name: 'strongswan',
      driver: 'neutron_vpnaas.services.vpn.service_drivers.ovn_ipsec.IPsecOvnVPNDriver',
    },
  ],
  module: OvnVpnModule,
};
