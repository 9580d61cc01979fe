import { selectFrom, type Tables } from '@deuteron/model';
import { identifier, sql, type Entity } from '@deuteron/platform/database';

interface SourceRow {
  id: string;
  standard_attr_id: number;
}

/** A table that lists the objects of a kind. */
export type SourceTable = { [Name in keyof Tables]: Tables[Name] extends SourceRow ? Name : never }[keyof Tables];

/** The same for a plugin's table. */
export type SourceEntity = Entity<Pick<SourceRow, 'id'>>;

/** Selects the ids that sort after `after`. The table has the alias `object`. */
export function idsAfter(source: string, after: string, keyLength?: number) {
  const table = identifier(source);
  const objects = keyLength ? sql`(SELECT DISTINCT LEFT(id, ${keyLength}) AS id FROM ${table})` : table;
  return selectFrom(sql<SourceRow>`${objects}`.as('object'))
    .select('object.id')
    .where('object.id', '>', after);
}
