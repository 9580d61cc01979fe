import { AGENTS_BACKEND } from '@deuteron/backends/agents/drivers';
import { OVN_BACKEND } from '@deuteron/backends/ovn/drivers';
import { Backends, BackendsModule } from '@deuteron/core/backends';
import { AddressingModule } from '@deuteron/core/addressing';
import { QuotasModule } from '@deuteron/core/quotas';
import { ApiCatalog } from '@deuteron/platform/rest';
import type { Config } from '@deuteron/platform/runtime';
import { FlavorsModule } from '@deuteron/plugins/flavors';
import { DomainModule } from '@deuteron/plugins/registry';
import { RoutingModule } from '@deuteron/plugins/router';
import { Module, type DynamicModule } from '@nestjs/common';
import {
  AgentRelay,
  EndpointGroups,
  IkePolicies,
  IpsecPolicies,
  SiteConnections,
  VpnServices,
} from '@deuteron/plugins/vpn';
import { DiscoveryModule } from '@nestjs/core';
import { AgentRelayController } from './agent-relay.controller.js';
import { IpsecDriverController } from './ipsec-driver.controller.js';
import { VpnPeriodicTask } from './vpn-periodic-task.js';
import { VpnaasController } from './vpnaas.controller.js';

/** It has core and every plugin, since a VPN gateway is made of networks and ports, and policy may name any rule. */
@Module({
  imports: [DomainModule, DiscoveryModule, AddressingModule, FlavorsModule, QuotasModule, RoutingModule],
  controllers: [VpnaasController, IpsecDriverController, AgentRelayController],
  providers: [
    ApiCatalog,
    IkePolicies,
    IpsecPolicies,
    EndpointGroups,
    VpnServices,
    SiteConnections,
    AgentRelay,
    VpnPeriodicTask,
  ],
})
class VpnWritersModule {}

/** It has nothing to do unless `service_plugins` names a VPN plugin. */
@Module({})
export class VpnaasModule {
  static of(config: Config): DynamicModule {
    const backends = new Backends(config, [OVN_BACKEND, AGENTS_BACKEND]);
    const isOn = backends.servicePlugins.chosen.some(({ plugin }) => plugin === 'vpnaas');
    return {
      module: VpnaasModule,
      imports: [BackendsModule.of(backends), ...backends.modules, isOn ? VpnWritersModule : DomainModule],
    };
  }
}
