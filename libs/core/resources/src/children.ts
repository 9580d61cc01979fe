import {
  gathered,
  identifier,
  joined,
  nameOf,
  scattered,
  sql,
  type Entity,
  type Session,
  type Sql,
} from '@deuteron/platform/database';

/** Reads the child rows of many objects in one query, and gives each object its own. */
export async function childrenOf<Row, Key extends keyof Row>(
  session: Session,
  entity: Entity<Row>,
  key: Key,
  ids: readonly Row[Key][],
): Promise<(id: Row[Key]) => Row[]> {
  const groups = Map.groupBy(
    await session.find(entity, { [key]: ids } as Partial<Record<keyof Row, never>>),
    (row) => row[key],
  );
  return (id) => groups.get(id) ?? [];
}

/** Each value as SQL prints it, so a number or a truth value is digits. */
type Printed<Row> = { [Column in keyof Row]: null extends Row[Column] ? string | null : string };

/** Child rows that a listing reads in its own statement, as one column. */
export interface GatheredRows<Row> {
  readonly column: Sql<string | null>;
  rowsIn(text: string | null): Printed<Row>[];
}

/** `from` is the FROM and WHERE of a subquery. A column is of its table `child`, unless `tables` names another. */
export function gatheredRows<Row>(
  names: readonly (keyof Row & string)[],
  from: Sql,
  tables: Partial<Record<keyof Row, string>> = {},
): GatheredRows<Row> {
  // A value starts with '=', which tells the empty text from NULL.
  const values = names.map(
    (name) => sql`IFNULL(CONCAT('=', ${identifier(tables[name] ?? 'child')}.${identifier(name)}), '')`,
  );
  return {
    column: sql`(SELECT ${gathered(joined(values, sql`, '\\0', `))} ${from})`,
    rowsIn(text) {
      const all = scattered(text).map((value) => (value === '' ? null : value.slice(1)));
      return Array.from(
        { length: all.length / names.length },
        (_, row) => Object.fromEntries(names.map((name, at) => [name, all[row * names.length + at]])) as Printed<Row>,
      );
    },
  };
}

/** The rows of a table whose `key` is the id of the listed object. */
export function gatheredChildren<Row, Name extends keyof Row & string>(
  entity: Entity<Row>,
  key: keyof Row & string,
  names: readonly Name[],
): GatheredRows<Pick<Row, Name>> {
  return gatheredRows(names, sql`FROM ${nameOf(entity)} child WHERE child.${identifier(key)} = t.id`);
}
