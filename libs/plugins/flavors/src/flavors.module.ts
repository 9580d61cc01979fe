import { Module } from '@nestjs/common';
import { FlavorHandler, FlavorProfileHandler } from './flavor.handler.js';
import { Flavors } from './flavors.js';
import { ServiceProfileHandler } from './service-profile.handler.js';
import { ServiceProviders } from './service-providers.js';

@Module({
  providers: [Flavors, ServiceProviders, FlavorHandler, FlavorProfileHandler, ServiceProfileHandler],
  exports: [Flavors],
})
export class FlavorsModule {}
