import { DomainModule } from '@deuteron/domain/use-cases';
import { createApiServer, RestModule } from '@deuteron/platform/rest';
import { runService } from '@deuteron/platform/runtime';
import { Module } from '@nestjs/common';

@Module({ imports: [DomainModule, RestModule] })
class ApiGatewayModule {}

await runService({ name: 'api-gateway', module: ApiGatewayModule, create: createApiServer });
