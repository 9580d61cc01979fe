import type { PluginBackend } from '@deuteron/core/extensions';
import { Ml2Module } from '@deuteron/core/ml2';
import { PortsModule } from '@deuteron/core/ports';
import { FlavorsModule } from '@deuteron/plugins/flavors';
import { RouterBackend } from '@deuteron/plugins/router';
import { Global, Module } from '@nestjs/common';
import { AgentGateways } from './agent-gateways.js';
import { AgentRouterPortHooks, VrrpNetworkHooks } from './hooks.js';
import { HostChanges } from './host-changes.js';
import { L3Agents } from './l3-agents.js';
import { ManualScheduling } from './manual-scheduling.js';
import { ModeChanges } from './mode-changes.js';
import { ROUTER_PROVIDERS } from './modes.js';
import { NOTIFYING_HOOKS } from './notifications/hooks.js';
import { RouterModeOptions } from './options.js';
import { AgentRouterBackend } from './router-backend.js';
import { RouterBindings } from './router-bindings.js';
import { RouterFailover } from './router-failover.js';
import { RouterHosts } from './router-hosts.js';
import { RouterScheduler } from './router-scheduler.js';
import { SnatPorts } from './snat-ports.js';
import { VrrpNetworks } from './vrrp-networks.js';
import { VrrpStates } from './vrrp-states.js';

const SHARED = [AgentGateways, L3Agents, RouterFailover, RouterHosts, RouterScheduler, VrrpStates];

@Global()
@Module({
  imports: [FlavorsModule, Ml2Module, PortsModule],
  providers: [
    ...SHARED,
    ...NOTIFYING_HOOKS,
    AgentRouterBackend,
    AgentRouterPortHooks,
    HostChanges,
    ManualScheduling,
    ModeChanges,
    RouterBindings,
    SnatPorts,
    VrrpNetworkHooks,
    VrrpNetworks,
    { provide: RouterBackend, useExisting: AgentRouterBackend },
  ],
  exports: [...SHARED, RouterBackend],
})
class AgentRouterModule {}

export const AGENT_ROUTER: PluginBackend = {
  plugin: 'router',
  names: ['router', 'neutron.services.l3_router.l3_router_plugin.L3RouterPlugin'],
  aliases: (config) => [
    'floating-ip-router-writable',
    'l3-port-ip-change-not-allowed',
    'network_ha',
    ...(config.get(RouterModeOptions).enable_dvr ? (['dvr', 'router-admin-state-down-before-update'] as const) : []),
  ],
  providers: ROUTER_PROVIDERS,
  module: AgentRouterModule,
};
