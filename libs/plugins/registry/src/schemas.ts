import { isConfigured } from '@deuteron/core/extensions';
import { assertPluginTables, ModelModule, type PluginSchema } from '@deuteron/model';
import { Database } from '@deuteron/platform/database';
import { Config } from '@deuteron/platform/runtime';
import { Module, type OnModuleInit } from '@nestjs/common';
import { PLUGINS } from './plugins.js';

/** The schemas that the configured plugins need beside Neutron's own. */
export function schemasFor(config: Config): PluginSchema[] {
  return PLUGINS.flatMap((plugin) => (plugin.schema && isConfigured(config, plugin) ? plugin.schema : []));
}

/** Stops the start if a configured plugin lacks its tables. */
@Module({ imports: [ModelModule] })
export class PluginSchemasModule implements OnModuleInit {
  constructor(
    private readonly config: Config,
    private readonly db: Database,
  ) {}

  async onModuleInit(): Promise<void> {
    const schemas = schemasFor(this.config);
    if (schemas.length > 0) await this.db.autocommit((session) => assertPluginTables(session, schemas));
  }
}
