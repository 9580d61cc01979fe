import { createDataSource } from '@deuteron/platform/database';
import { StartupError, type Config } from '@deuteron/platform/runtime';
import { foreignHeads, readHeads } from './heads.js';
import { MIGRATIONS } from './migrations/index.js';

/** Creates Neutron's schema, or accepts a database that has it, and adds our tables. Resolves to the migrations run. */
export async function upgradeSchema(config: Config): Promise<string[]> {
  const source = createDataSource(config, MIGRATIONS);
  await source.initialize().catch((error: unknown) => {
    throw new StartupError(`cannot open the database of [database] connection: ${(error as Error).message}`);
  });
  try {
    const foreign = foreignHeads(await readHeads((statement) => source.query(statement.text)));
    if (foreign !== undefined) throw new StartupError(foreign);
    return (await source.runMigrations({ transaction: 'none' })).map(({ name }) => name);
  } finally {
    await source.destroy();
  }
}
