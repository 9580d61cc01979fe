import { AGENT_TAAS, AGENTS_BACKEND } from '@deuteron/backends/agents/drivers';
import {
  DhcpCasts,
  DhcpNetworks,
  DhcpPorts,
  DhcpScheduler,
  Provisioning,
  SriovCasts,
} from '@deuteron/backends/agents/ml2';
import { AGENT_ROUTER } from '@deuteron/backends/agents/routers';
import { OVN_BACKEND } from '@deuteron/backends/ovn/drivers';
import { AddressingModule } from '@deuteron/core/addressing';
import { AgentsModule } from '@deuteron/core/agents';
import { Backends, BackendsModule } from '@deuteron/core/backends';
import { isConfigured } from '@deuteron/core/extensions';
import { NetworksModule } from '@deuteron/core/networks';
import { PortsModule } from '@deuteron/core/ports';
import { QuotasModule } from '@deuteron/core/quotas';
import type { Config } from '@deuteron/platform/runtime';
import { meteringPlugin } from '@deuteron/plugins/metering';
import { DomainModule } from '@deuteron/plugins/registry';
import { Module, type DynamicModule } from '@nestjs/common';
import { AgentUpdates } from './agent-updates.js';
import { ChangeRelay } from './change-relay.js';
import { DevicesController } from './devices.controller.js';
import { DhcpController } from './dhcp.controller.js';
import { L3AgentsModule } from './l3-agents.module.js';
import { MeteringAgentsModule } from './metering.module.js';
import { ObjectsModule } from './objects/objects.module.js';
import { OvsRpcModule } from './ovs/ovs-rpc.module.js';
import { PeriodicTask } from './periodic-task.js';
import { TaasAgentsModule } from './taas.module.js';

/** It has the plugins too, because their hooks follow the ports that DHCP agents create and delete. */
@Module({
  imports: [
    DomainModule,
    AddressingModule,
    AgentsModule,
    NetworksModule,
    PortsModule,
    QuotasModule,
    ObjectsModule,
    OvsRpcModule,
  ],
  controllers: [DhcpController, DevicesController, ChangeRelay],
  providers: [AgentUpdates, DhcpCasts, DhcpNetworks, DhcpPorts, DhcpScheduler, PeriodicTask, Provisioning, SriovCasts],
})
export class RpcServerModule {
  static of(config: Config): DynamicModule {
    const backends = new Backends(config, [OVN_BACKEND, AGENTS_BACKEND]);
    const metering = isConfigured(config, meteringPlugin) ? [MeteringAgentsModule] : [];
    const routers = backends.servicePlugins.chosen.includes(AGENT_ROUTER) ? [L3AgentsModule, ...metering] : [];
    const taps = backends.servicePlugins.chosen.includes(AGENT_TAAS) ? [TaasAgentsModule] : [];
    return {
      module: RpcServerModule,
      imports: [BackendsModule.of(backends), ...backends.modules, ...routers, ...taps],
    };
  }
}
