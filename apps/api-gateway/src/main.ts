import { BusModule } from '@deuteron/bus';
import { PlacementReservations } from '@deuteron/integrations/placement';
import { GuaranteedCapacity } from '@deuteron/model';
import { createApiServer, RestModule, withPasteFilters } from '@deuteron/platform/rest';
import { Health, runService } from '@deuteron/platform/runtime';
import { DomainModule } from '@deuteron/plugins/registry';
import { Global, Module } from '@nestjs/common';

@Global()
@Module({
  imports: [BusModule],
  providers: [{ provide: GuaranteedCapacity, useClass: PlacementReservations }],
  exports: [GuaranteedCapacity],
})
class CapacityModule {}

@Module({ imports: [DomainModule, CapacityModule, RestModule] })
class ApiGatewayModule {
  constructor(health: Health) {
    // Reads need no bus, and a load balancer that took every gateway out of service would end them too.
    health.tolerate('rabbitmq');
  }
}

await runService({
  name: 'api-gateway',
  module: ApiGatewayModule,
  configure: withPasteFilters,
  create: createApiServer,
});
