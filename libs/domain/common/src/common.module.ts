import { BusModule } from '@deuteron/bus';
import { Features, Writes } from '@deuteron/platform/rest';
import { Global, Module } from '@nestjs/common';
import { ConfiguredFeatures } from './features/configured-features.js';
import { DiscoveryRoutes } from './features/discovery.routes.js';
import { OvnWrites } from './ovn-writes.js';
import { TagRoutes } from './tags.routes.js';

@Global()
@Module({
  imports: [BusModule],
  providers: [
    { provide: Features, useClass: ConfiguredFeatures },
    { provide: Writes, useClass: OvnWrites },
    DiscoveryRoutes,
    TagRoutes,
  ],
  exports: [Features, Writes],
})
export class CommonModule {}
