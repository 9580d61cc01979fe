import { AddressingModule } from '@deuteron/core/addressing';
import { PortsModule } from '@deuteron/core/ports';
import { QuotasModule } from '@deuteron/core/quotas';
import { FlavorsModule } from '@deuteron/plugins/flavors';
import { Module } from '@nestjs/common';
import { Associations } from './floating-ips/associations.js';
import { FloatingIpDns } from './floating-ips/floating-ip-dns.js';
import { FloatingIps } from './floating-ips/floating-ips.js';
import { InternalPorts } from './floating-ips/internal-ports.js';
import { FloatingIpPools } from './floating-ips/pools.js';
import { RouterHostRoutes } from './hosts/router-hosts.routes.js';
import { ConfiguredRouterBackend } from './router-backend.js';
import { ExtraRoutes } from './routers/extra-routes.js';
import { Gateways } from './routers/gateways.js';
import { Interfaces } from './routers/interfaces.js';
import { RouterLifecycle } from './routers/router-lifecycle.js';
import { RoutersHandler } from './routers/routers.handler.js';
import { Routers } from './routers/routers.js';

@Module({
  imports: [AddressingModule, FlavorsModule, PortsModule, QuotasModule],
  providers: [
    Routers,
    Interfaces,
    Gateways,
    ExtraRoutes,
    FloatingIps,
    Associations,
    InternalPorts,
    FloatingIpDns,
    FloatingIpPools,
    ConfiguredRouterBackend,
    RouterLifecycle,
    RoutersHandler,
    RouterHostRoutes,
  ],
  exports: [Routers, RouterLifecycle, Gateways, FloatingIps, Associations, InternalPorts],
})
export class RoutingModule {}
