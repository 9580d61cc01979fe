import { AddressingModule } from '@deuteron/core/addressing';
import { AgentsModule } from '@deuteron/core/agents';
import { ExtensionsModule } from '@deuteron/core/extensions';
import {
  DhcpHostRoutes,
  MetadataPorts,
  NetworkLifecycle,
  NetworksHandler,
  PortsHandler,
  RouterLifecycle,
  RoutersHandler,
  SubnetLifecycle,
  SubnetsHandler,
} from '@deuteron/core/ml2';
import { NetworksModule, SegmentsApiModule } from '@deuteron/core/networks';
import { PortsModule } from '@deuteron/core/ports';
import { QuotasModule } from '@deuteron/core/quotas';
import { RbacModule } from '@deuteron/core/rbac';
import { SecurityModule } from '@deuteron/core/security-groups';
import { CommonModule } from '@deuteron/core/writes';
import { Topologies, TopologyRoutes } from '@deuteron/plugins/auto-allocate';
import { FlavorsModule } from '@deuteron/plugins/flavors';
import { QosModule } from '@deuteron/plugins/qos';
import { RoutingModule } from '@deuteron/plugins/router';
import { TrunksModule } from '@deuteron/plugins/trunk';
import { VpnApiModule } from '@deuteron/plugins/vpn';
import { Module } from '@nestjs/common';

/** Every subject, and the handlers whose writes span several. */
@Module({
  imports: [
    ExtensionsModule,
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
