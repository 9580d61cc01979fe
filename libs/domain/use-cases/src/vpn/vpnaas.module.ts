import { FlavorsModule } from '@deuteron/domain/flavors';
import { PortsModule } from '@deuteron/domain/ports';
import { QuotasModule } from '@deuteron/domain/quotas';
import { RoutingModule } from '@deuteron/domain/routing';
import { VpnModule } from '@deuteron/domain/vpn';
import { ApiCatalog } from '@deuteron/platform/rest';
import { Module } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { DomainModule } from '../domain.module.js';
import { VpnGateways } from './vpn-gateways.js';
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
export class VpnaasModule {}
