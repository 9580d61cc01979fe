import { upgradeSchema } from '@deuteron/model';
import type { Config } from '@deuteron/platform/runtime';

export async function upgradeDatabase(config: Config): Promise<void> {
  for (const migration of await upgradeSchema(config)) console.log(`Applied ${migration}`);
  console.log('The database is up to date.');
}
