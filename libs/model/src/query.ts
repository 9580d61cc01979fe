import { createQueryBuilder, type Entity } from '@deuteron/platform/database';
import type { Tables } from './tables.js';

export type EntitiesByTable = Readonly<Record<string, Entity>>;

/** Kysely's entry points, checked against the entities. `Session.rows` and `Transaction.execute` run what they build. */
function queriesOn<Known>() {
  const builder = createQueryBuilder<Known>();
  return {
    selectFrom: builder.selectFrom.bind(builder),
    selectNoFrom: builder.selectNoFrom.bind(builder),
    insertInto: builder.insertInto.bind(builder),
    updateTable: builder.updateTable.bind(builder),
    deleteFrom: builder.deleteFrom.bind(builder),
  };
}

export const { selectFrom, selectNoFrom, insertInto, updateTable, deleteFrom } = queriesOn<Tables>();

/** The same for a plugin, which also knows its own entities. Core cannot name those, since their tables may not exist. */
export function queriesWith<Own extends EntitiesByTable>() {
  return queriesOn<Tables & { [Name in keyof Own]: InstanceType<Own[Name]> }>();
}
