import { AddressingModule } from '@deuteron/core/addressing';
import { NetworksModule } from '@deuteron/core/networks';
import { PortsModule } from '@deuteron/core/ports';
import { QuotasModule } from '@deuteron/core/quotas';
import { RoutingModule } from '@deuteron/plugins/router';
import { Module } from '@nestjs/common';
import { HANDLERS } from './api/handlers.js';
import { VpnHostingRoutes } from './api/hosting.routes.js';
import { VpnaasClient } from './api/vpnaas-client.js';
import { SiteConnections } from './connections/connections.js';
import { EndpointGroups } from './endpoint-groups/endpoint-groups.js';
import { AgentRelay, AgentRelayController } from './hosting/agent-messages.js';
import { DriverController } from './hosting/driver.controller.js';
import { VpnScheduler } from './hosting/scheduler.js';
import { IkePolicies, IpsecPolicies } from './policies/policies.js';

/** The gateway's half: the routes. */
@Module({ providers: [...HANDLERS, VpnHostingRoutes, VpnaasClient] })
export class VpnApiModule {}

const PROVIDERS = [IkePolicies, IpsecPolicies, EndpointGroups, SiteConnections, VpnScheduler, AgentRelay];

/** The half of `vpnaas`: the writers, and the dealings with agents. */
@Module({
  imports: [AddressingModule, NetworksModule, PortsModule, QuotasModule, RoutingModule],
  controllers: [AgentRelayController, DriverController],
  providers: PROVIDERS,
  exports: PROVIDERS,
})
export class VpnModule {}
