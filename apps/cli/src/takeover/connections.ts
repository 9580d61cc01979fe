import { Comparison } from '@deuteron/backends/ovn/engine';
import { catalogFor, configuredOvnPlugins } from '@deuteron/backends/ovn/plugins';
import { hasPluginTables, obstacleToStart } from '@deuteron/model';
import { Database } from '@deuteron/platform/database';
import { StartupError, type Config } from '@deuteron/platform/runtime';

/** Long enough to load the replica of a large cloud. */
export const OVN_READY_MS = 30_000;

export async function withDatabase<T>(config: Config, job: (db: Database) => Promise<T>): Promise<T> {
  const db = new Database(config);
  try {
    return await job(db);
  } finally {
    await db.onApplicationShutdown();
  }
}

/** A plugin has no objects until `db upgrade` has made its tables, and `check` must work before that. */
async function storedCatalog(config: Config, db: Database) {
  const plugins = [];
  for (const each of configuredOvnPlugins(config)) {
    const { schema } = each.plugin;
    if (!schema || (await db.autocommit((session) => hasPluginTables(session, schema)))) plugins.push(each);
  }
  return catalogFor(config, plugins);
}

export async function withComparison<T>(
  config: Config,
  db: Database,
  job: (comparison: Comparison) => Promise<T>,
): Promise<T> {
  const comparison = new Comparison(config, db, await storedCatalog(config, db)).start();
  try {
    await comparison.whenReady(OVN_READY_MS);
    return await job(comparison);
  } finally {
    await comparison.stop();
  }
}

/** A command that writes needs what a service needs: our tables, and Neutron stopped. */
export async function assertWritable(config: Config, db: Database): Promise<void> {
  const obstacle = await db.autocommit((session) => obstacleToStart(session, config));
  if (obstacle !== undefined) throw new StartupError(obstacle);
}
