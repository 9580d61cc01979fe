import { DomainModule } from '@deuteron/domain/use-cases';
import { createApiServer, RestModule } from '@deuteron/platform/rest';
import { Health, runService } from '@deuteron/platform/runtime';
import { Module } from '@nestjs/common';

@Module({ imports: [DomainModule, RestModule] })
class ApiGatewayModule {
  constructor(health: Health) {
    // Reads need no bus, and a load balancer that took every gateway out of service would end them too.
    health.tolerate('rabbitmq');
  }
}

await runService({ name: 'api-gateway', module: ApiGatewayModule, create: createApiServer });
