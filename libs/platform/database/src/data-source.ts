import type { Config } from '@deuteron/platform/runtime';
import mysql, { type PoolOptions } from 'mysql2';
import { getMetadataArgsStorage, type DataSource, type MigrationInterface } from 'typeorm';
import { poolOptionsOf } from './pool.js';

/** An unconnected data source for changing the schema, with every entity that has been imported. */
export async function createDataSource(
  config: Config,
  migrations: (new () => MigrationInterface)[] = [],
  signIn?: Pick<PoolOptions, 'user' | 'password' | 'database'>,
): Promise<DataSource> {
  const options = { ...poolOptionsOf(config), ...signIn };
  const { DataSource } = await import('./typeorm-runtime.js');
  return new DataSource({
    type: 'mariadb',
    driver: mysql,
    database: options.database,
    extra: options,
    entities: getMetadataArgsStorage().tables.map(({ target }) => target),
    migrations,
    migrationsTableName: 'deuteron_migrations',
    synchronize: false,
  });
}
