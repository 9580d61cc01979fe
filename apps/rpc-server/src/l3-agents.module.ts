import { AgentRouters, ArpEntries, DistributedHosts, RouterCasts, RouterSync } from '@deuteron/backends/agents/l3';
import { Provisioning } from '@deuteron/backends/agents/ml2';
import { NetworksModule } from '@deuteron/core/networks';
import { PortsModule } from '@deuteron/core/ports';
import { RoutingModule } from '@deuteron/plugins/router';
import { Module } from '@nestjs/common';
import { L3Controller } from './l3.controller.js';

/** Serves L3 agents, if `service_plugins` names `router`. */
@Module({
  imports: [NetworksModule, PortsModule, RoutingModule],
  controllers: [L3Controller],
  providers: [AgentRouters, ArpEntries, DistributedHosts, Provisioning, RouterCasts, RouterSync],
})
export class L3AgentsModule {}
