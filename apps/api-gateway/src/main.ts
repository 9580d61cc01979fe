import { createApiServer, withPasteFilters } from '@deuteron/platform/rest';
import { runService } from '@deuteron/platform/runtime';
import { ApiGatewayModule } from './api-gateway.module.js';

await runService({
  name: 'api-gateway',
  module: ApiGatewayModule,
  configure: withPasteFilters,
  create: createApiServer,
});
