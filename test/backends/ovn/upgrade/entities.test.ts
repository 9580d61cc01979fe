import { ENTITIES as CORE_ENTITIES } from '@deuteron/model';
import { PLUGINS } from '@deuteron/plugins/registry';
import { sharedCloud } from '@deuteron/testing';
import { getMetadataArgsStorage } from 'typeorm';

const cloud = await sharedCloud();
const ENTITIES = Object.assign({}, CORE_ENTITIES, ...PLUGINS.map(({ entities }) => entities));
const storage = getMetadataArgsStorage();

it('checks queries against every entity, under the name of its table', () => {
  expect(ENTITIES).toEqual(Object.fromEntries(storage.tables.map(({ name, target }) => [name, target])));
});

it('gives each entity the columns that its table has', async () => {
  const stored = await cloud.sql(
    `SELECT table_name AS tab, column_name AS col, is_nullable AS nullable FROM information_schema.columns
     WHERE table_schema = DATABASE() AND table_name IN (?)`,
    Object.keys(ENTITIES),
  );
  const declared = Object.entries(ENTITIES).flatMap(([table, entity]) =>
    storage
      .filterColumns(entity)
      .map(({ propertyName, options }) => `${table}.${propertyName}${options.nullable ? '?' : ''}`),
  );

  expect(declared.sort()).toEqual(
    stored.map(({ tab, col, nullable }) => `${tab}.${col}${nullable === 'YES' ? '?' : ''}`).sort(),
  );
});
