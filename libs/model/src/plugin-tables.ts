/** Creates and checks the tables of each `PluginSchema`. */
import { createDataSource, type Session } from '@deuteron/platform/database';
import { StartupError, type Config } from '@deuteron/platform/runtime';
import { statementsToCreate, type PluginSchema } from './plugin-schema.js';
import { readColumn, type Ask } from './schema/heads.js';

/** Throws if the tables belong to another release. */
async function isCreated(ask: Ask, { subproject, versionTable, heads }: PluginSchema): Promise<boolean> {
  const [found, expected] = [(await readColumn(ask, versionTable, 'version_num')).join(', '), heads.join(', ')];
  if (found === '' || found === expected) return found !== '';
  throw new StartupError(
    `the database's ${versionTable} holds ${found}, not ${expected}: bring it to 2026.2 with Neutron's own ` +
      `"neutron-db-manage --subproject ${subproject} upgrade heads" first`,
  );
}

export function hasPluginTables(session: Session, schema: PluginSchema): Promise<boolean> {
  return isCreated((statement) => session.rows(statement), schema);
}

export async function assertPluginTables(session: Session, schemas: readonly PluginSchema[]): Promise<void> {
  for (const schema of schemas) {
    if (!(await hasPluginTables(session, schema)))
      throw new StartupError(`the database lacks the tables of ${schema.subproject}: run "deuteron db upgrade"`);
  }
}

/** Neutron's own tables must exist already. */
export async function createPluginTables(
  config: Config,
  schemas: readonly PluginSchema[],
  report: (line: string) => void,
): Promise<void> {
  if (schemas.length === 0) return;
  const source = await createDataSource(config);
  await source.initialize();
  try {
    // A foreign key needs the same collation on both sides.
    const [{ sort_order }] = await source.query<[{ sort_order: string }]>(
      `SELECT collation_name AS sort_order FROM information_schema.columns
       WHERE table_schema = DATABASE() AND table_name = 'ports' AND column_name = 'id'`,
    );
    for (const schema of schemas) {
      if (await isCreated((statement) => source.query(statement.text), schema)) continue;
      await source.query(statementsToCreate(schema, sort_order));
      report(`Created the tables of ${schema.subproject}`);
    }
  } finally {
    await source.destroy();
  }
}
