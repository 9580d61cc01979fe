import { BusModule } from '@deuteron/bus';
import type { PluginBackend } from '@deuteron/core/extensions';
import { RouterBackend } from '@deuteron/plugins/router';
import { Global, Module } from '@nestjs/common';
import { IndirectSnatOptions } from './options.js';
import { OvnRouterBackend } from './router-backend.js';

@Global()
@Module({
  imports: [BusModule],
  providers: [{ provide: RouterBackend, useClass: OvnRouterBackend }],
  exports: [RouterBackend],
})
class OvnRouterModule {}

export const OVN_ROUTER: PluginBackend = {
  plugin: 'router',
  names: ['ovn-router', 'neutron.services.ovn_l3.plugin.OVNL3RouterPlugin'],
  aliases: (config) => [
    'enable-default-route-bfd',
    'enable-default-route-ecmp',
    'external-gateway-multihoming',
    'l3-agent-scheduler-ha-chassis-priority',
    'router-enable-snat',
    ...(config.get(IndirectSnatOptions).ovn_router_indirect_snat ? (['floating-ip-router-writable'] as const) : []),
  ],
  providers: [
    {
      serviceType: 'L3_ROUTER_NAT',
      name: 'ovn',
      driver: 'neutron.services.ovn_l3.service_providers.ovn.OvnDriver',
    },
  ],
  module: OvnRouterModule,
};
