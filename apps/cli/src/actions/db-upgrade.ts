import { createPluginTables, upgradeSchema, type UpgradeOptions } from '@deuteron/model';
import type { Config } from '@deuteron/platform/runtime';
import { schemasFor } from '@deuteron/plugins/registry';

export async function upgradeDatabase(config: Config, options: UpgradeOptions): Promise<void> {
  await upgradeSchema(config, { ...options, report: console.log });
  await createPluginTables(config, schemasFor(config), console.log);
  console.log('The database is up to date.');
}
