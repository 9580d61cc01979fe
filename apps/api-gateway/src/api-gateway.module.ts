import { AGENTS_BACKEND } from '@deuteron/backends/agents/drivers';
import { OVN_BACKEND } from '@deuteron/backends/ovn/drivers';
import { BusModule } from '@deuteron/bus';
import { Backends, BackendsModule } from '@deuteron/core/backends';
import { PlacementReservations } from '@deuteron/integrations/placement';
import { GuaranteedCapacity } from '@deuteron/model';
import { RestModule } from '@deuteron/platform/rest';
import { Health, type Config } from '@deuteron/platform/runtime';
import { DomainModule } from '@deuteron/plugins/registry';
import { Global, Module, type DynamicModule } from '@nestjs/common';

@Global()
@Module({
  imports: [BusModule],
  providers: [{ provide: GuaranteedCapacity, useClass: PlacementReservations }],
  exports: [GuaranteedCapacity],
})
class CapacityModule {}

@Module({ imports: [DomainModule, CapacityModule, RestModule] })
export class ApiGatewayModule {
  static of(config: Config): DynamicModule {
    return this.on(new Backends(config, [OVN_BACKEND, AGENTS_BACKEND]));
  }

  static on(backends: Backends): DynamicModule {
    return { module: ApiGatewayModule, imports: [BackendsModule.of(backends), ...backends.modules] };
  }

  constructor(health: Health) {
    // Reads need no bus, and a load balancer that took every gateway out of service would end them too.
    health.tolerate('rabbitmq');
  }
}
