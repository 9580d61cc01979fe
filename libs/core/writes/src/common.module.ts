import { BusModule } from '@deuteron/bus';
import { ConfiguredFeatures, DiscoveryRoutes } from '@deuteron/core/extensions';
import { TagRoutes } from '@deuteron/core/resources';
import { Features, Writes } from '@deuteron/platform/rest';
import { Global, Module } from '@nestjs/common';
import { BackendWrites } from './backend-writes.js';

@Global()
@Module({
  imports: [BusModule],
  providers: [
    { provide: Features, useClass: ConfiguredFeatures },
    { provide: Writes, useClass: BackendWrites },
    DiscoveryRoutes,
    TagRoutes,
  ],
  exports: [Features, Writes],
})
export class CommonModule {}
