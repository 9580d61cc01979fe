import { AddressingModule } from '@deuteron/domain/addressing';
import { AgentsModule } from '@deuteron/domain/agents';
import { CommonModule } from '@deuteron/domain/common';
import { FlavorsModule } from '@deuteron/domain/flavors';
import { NetworksModule, SegmentsApiModule } from '@deuteron/domain/networks';
import { PortsModule } from '@deuteron/domain/ports';
import { QosModule } from '@deuteron/domain/qos';
import { QuotasModule } from '@deuteron/domain/quotas';
import { RoutingModule } from '@deuteron/domain/routing';
import { SecurityModule } from '@deuteron/domain/security';
import { TrunksModule } from '@deuteron/domain/trunks';
import { VpnApiModule } from '@deuteron/domain/vpn';
import { Module } from '@nestjs/common';
import { DhcpHostRoutes } from './agents/dhcp-hosts.routes.js';
import { MetadataPorts } from './networks/metadata-ports.js';
import { NetworkLifecycle } from './networks/network-lifecycle.js';
import { NetworksHandler } from './networks/networks.handler.js';
import { PortsHandler } from './ports/ports.handler.js';
import { RbacModule } from './rbac/rbac.module.js';
import { RouterLifecycle } from './routers/router-lifecycle.js';
import { RoutersHandler } from './routers/routers.handler.js';
import { Topologies } from './routers/topologies.js';
import { TopologyRoutes } from './routers/topology.routes.js';
import { SubnetLifecycle } from './subnets/subnet-lifecycle.js';
import { SubnetsHandler } from './subnets/subnets.handler.js';

/** Every subject, and the handlers whose writes span several. */
@Module({
  imports: [
    CommonModule,
    AddressingModule,
    AgentsModule,
    NetworksModule,
    PortsModule,
    QosModule,
    QuotasModule,
    RoutingModule,
    SecurityModule,
    SegmentsApiModule,
    TrunksModule,
    RbacModule,
    FlavorsModule,
    VpnApiModule,
  ],
  providers: [
    DhcpHostRoutes,
    MetadataPorts,
    NetworkLifecycle,
    NetworksHandler,
    PortsHandler,
    RouterLifecycle,
    RoutersHandler,
    Topologies,
    TopologyRoutes,
    SubnetLifecycle,
    SubnetsHandler,
  ],
  exports: [NetworkLifecycle, SubnetLifecycle],
})
export class DomainModule {}
