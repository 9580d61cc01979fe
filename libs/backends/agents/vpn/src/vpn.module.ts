import type { PluginBackend } from '@deuteron/core/extensions';
import { VpnBackend } from '@deuteron/plugins/vpn';
import { Global, Module } from '@nestjs/common';
import { VpnGatewayHooks, VpnGatewayPortHooks } from './hooks.js';
import { L3AgentVpnBackend } from './vpn-backend.js';

@Global()
@Module({
  providers: [{ provide: VpnBackend, useClass: L3AgentVpnBackend }, VpnGatewayHooks, VpnGatewayPortHooks],
  exports: [VpnBackend],
})
class L3AgentVpnModule {}

export const L3_AGENT_VPNAAS: PluginBackend = {
  plugin: 'vpnaas',
  names: [
    'vpnaas',
    'neutron_vpnaas.services.vpn.plugin.VPNDriverPlugin',
    'neutron.services.vpn.plugin.VPNDriverPlugin',
  ],
  aliases: () => [],
  providers: [
    {
      serviceType: 'VPN',
      name: 'strongswan',
      driver: 'neutron_vpnaas.services.vpn.service_drivers.ipsec.IPsecVPNDriver',
    },
  ],
  module: L3AgentVpnModule,
};
