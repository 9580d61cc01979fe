import { AGENTS_BACKEND } from '@deuteron/backends/agents/drivers';
import { OVN_BACKEND, VpnGateways } from '@deuteron/backends/ovn/drivers';
import { Backends, BackendsModule } from '@deuteron/core/backends';
import { PortsModule } from '@deuteron/core/ports';
import { QuotasModule } from '@deuteron/core/quotas';
import { ApiCatalog } from '@deuteron/platform/rest';
import type { Config } from '@deuteron/platform/runtime';
import { FlavorsModule } from '@deuteron/plugins/flavors';
import { DomainModule } from '@deuteron/plugins/registry';
import { RoutingModule } from '@deuteron/plugins/router';
import { VpnModule } from '@deuteron/plugins/vpn';
import { Module, type DynamicModule } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { VpnHosting } from './vpn-hosting.js';
import { VpnPeriodicTask } from './vpn-periodic-task.js';
import { VpnServices } from './vpn-services.js';
import { VpnaasController } from './vpnaas.controller.js';

/** It has the whole domain, because a VPN's gateway is made of networks and ports, and an operator's policy may name any rule. */
@Module({
  imports: [DomainModule, DiscoveryModule, FlavorsModule, PortsModule, QuotasModule, RoutingModule, VpnModule],
  controllers: [VpnaasController],
  providers: [ApiCatalog, VpnGateways, VpnHosting, VpnPeriodicTask, VpnServices],
})
export class VpnaasModule {
  static of(config: Config): DynamicModule {
    const backends = new Backends(config, [OVN_BACKEND, AGENTS_BACKEND]);
    return { module: VpnaasModule, imports: [BackendsModule.of(backends), ...backends.modules] };
  }
}
