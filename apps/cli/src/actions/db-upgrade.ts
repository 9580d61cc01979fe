import { upgradeSchema, type UpgradeOptions } from '@deuteron/model';
import type { Config } from '@deuteron/platform/runtime';

export async function upgradeDatabase(config: Config, options: UpgradeOptions): Promise<void> {
  await upgradeSchema(config, { ...options, report: console.log });
  console.log('The database is up to date.');
}
