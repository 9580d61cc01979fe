import { AddressingModule } from '@deuteron/core/addressing';
import { ExtensionsModule, type Plugin } from '@deuteron/core/extensions';
import { Ml2Module } from '@deuteron/core/ml2';
import { NetworksModule } from '@deuteron/core/networks';
import { PortsModule } from '@deuteron/core/ports';
import { QuotasModule } from '@deuteron/core/quotas';
import { RbacModule } from '@deuteron/core/rbac';
import { CommonModule } from '@deuteron/core/writes';
import { Module, type DynamicModule } from '@nestjs/common';
import { PLUGINS } from './plugins.js';
import { PluginSchemasModule } from './schemas.js';

/** Provides a plugin's hooks, beside its own module. */
function moduleOf({ module, hooks = [] }: Plugin): DynamicModule {
  @Module({ imports: [AddressingModule, NetworksModule, PortsModule] })
  class PluginModule {}
  return { module: PluginModule, imports: module ? [module] : [], providers: [...hooks] };
}

/** Core and every plugin. */
@Module({
  imports: [
    ExtensionsModule.of(PLUGINS),
    PluginSchemasModule,
    CommonModule,
    Ml2Module,
    QuotasModule,
    RbacModule,
    ...PLUGINS.map(moduleOf),
  ],
  exports: [Ml2Module],
})
export class DomainModule {}
