import { AddressingModule } from '@deuteron/core/addressing';
import { AgentsModule } from '@deuteron/core/agents';
import { NetworksModule } from '@deuteron/core/networks';
import { PortsModule } from '@deuteron/core/ports';
import { SecurityModule } from '@deuteron/core/security-groups';
import { Module } from '@nestjs/common';
import { DhcpHostRoutes } from './agents/dhcp-hosts.routes.js';
import { NetworkLifecycle } from './networks/network-lifecycle.js';
import { NetworksHandler } from './networks/networks.handler.js';
import { PortsHandler } from './ports/ports.handler.js';
import { SubnetLifecycle } from './subnets/subnet-lifecycle.js';
import { SubnetsHandler } from './subnets/subnets.handler.js';

/** The core plugin: `/networks`, `/subnets` and `/ports`. */
@Module({
  imports: [AddressingModule, AgentsModule, NetworksModule, PortsModule, SecurityModule],
  providers: [DhcpHostRoutes, NetworkLifecycle, NetworksHandler, PortsHandler, SubnetLifecycle, SubnetsHandler],
  exports: [NetworkLifecycle, SubnetLifecycle],
})
export class Ml2Module {}
