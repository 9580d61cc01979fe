import { BusModule } from '@deuteron/bus';
import { DiscoveryRoutes } from '@deuteron/core/extensions';
import { TagRoutes } from '@deuteron/core/resources';
import { Writes } from '@deuteron/platform/rest';
import { Global, Module } from '@nestjs/common';
import { BackendWrites } from './backend-writes.js';

@Global()
@Module({
  imports: [BusModule],
  providers: [{ provide: Writes, useClass: BackendWrites }, DiscoveryRoutes, TagRoutes],
  exports: [Writes],
})
export class CommonModule {}
