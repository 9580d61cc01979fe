import { Comparison } from '@deuteron/backends/ovn/engine';
import { catalogFor, configuredOvnPlugins } from '@deuteron/backends/ovn/plugins';
import { assertPluginTables, obstacleToStart } from '@deuteron/model';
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

export async function withComparison<T>(
  config: Config,
  db: Database,
  job: (comparison: Comparison) => Promise<T>,
): Promise<T> {
  const schemas = configuredOvnPlugins(config).flatMap(({ plugin }) => plugin.schema ?? []);
  await db.autocommit((session) => assertPluginTables(session, schemas));
  const comparison = new Comparison(config, db, catalogFor(config)).start();
  try {
    await comparison.whenReady(OVN_READY_MS);
    return await job(comparison);
  } finally {
    await comparison.stop();
  }
}

/** A command that writes needs what a service needs: our tables, and Neutron stopped. */
export async function assertWritable(db: Database): Promise<void> {
  const obstacle = await db.autocommit(obstacleToStart);
  if (obstacle !== undefined) throw new StartupError(obstacle);
}
