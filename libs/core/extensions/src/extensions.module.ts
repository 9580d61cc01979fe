import { Features } from '@deuteron/platform/rest';
import { Module, type DynamicModule } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { ConfiguredFeatures } from './configured-features.js';
import { Hooks } from './hooks.js';
import { InstalledPlugins, type Plugin } from './plugin.js';

@Module({ imports: [DiscoveryModule] })
export class ExtensionsModule {
  static of(plugins: readonly Plugin[]): DynamicModule {
    return {
      module: ExtensionsModule,
      global: true,
      providers: [
        { provide: InstalledPlugins, useValue: new InstalledPlugins(plugins) },
        { provide: Features, useClass: ConfiguredFeatures },
        Hooks,
      ],
      exports: [InstalledPlugins, Features, Hooks],
    };
  }
}
