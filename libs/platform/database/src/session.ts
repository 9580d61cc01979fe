import { uncheckedQuery } from './assembled.js';
import type { Pipeline } from './pipeline.js';
import { textOf, type TypedQuery } from './query-builder.js';
import { allOf, identifier, isAmong, sql, type Sql, type SqlValue } from './sql.js';
import { tableOf, type Entity } from './tables.js';

/** Each column must equal the value, be one of the array's, or be null. */
export type Where<Row> = { readonly [Column in keyof Row]?: Row[Column] | readonly Row[Column][] };

export function nameOf(entity: Entity<unknown>): Sql {
  return identifier(tableOf(entity).name);
}

export function conditionOf<Row>(where: Where<Row>): Sql {
  return allOf(
    Object.entries(where as Record<string, SqlValue>).map(([column, value]) =>
      value === null ? sql`${identifier(column)} IS NULL` : isAmong(identifier(column), column, value),
    ),
  );
}

/** Whether a condition lists no candidates for a column, so that the server need not be asked. */
export function matchesNothing<Row>(where: Where<Row>): boolean {
  return Object.values(where).some((value) => Array.isArray(value) && value.length === 0);
}

/**
 * Reads on one connection. Statements issued together (`allNamed`) share a round trip. A `tinyint(1)` column comes
 * back as a boolean, a computed truth value as 0 or 1, and a `datetime` as `YYYY-MM-DD HH:MM:SS` in UTC.
 */
export class Session {
  constructor(protected readonly pipeline: Pipeline) {}

  /** While this stays the same, nothing that the session has read is outdated by its own writes. */
  get writesSent(): number {
    return this.pipeline.writesSent;
  }

  rows<Row>(statement: TypedQuery<Row>): Promise<Row[]> {
    return this.pipeline.send(textOf(statement)) as Promise<Row[]>;
  }

  async row<Row>(statement: TypedQuery<Row>): Promise<Row | undefined> {
    return (await this.rows(statement))[0];
  }

  find<Row>(entity: Entity<Row>, where: Where<Row> = {}): Promise<Row[]> {
    if (matchesNothing(where)) return Promise.resolve([]);
    return this.rows(uncheckedQuery<Row>(sql`SELECT * FROM ${nameOf(entity)} WHERE ${conditionOf(where)}`));
  }

  findOne<Row>(entity: Entity<Row>, where: Where<Row>): Promise<Row | undefined> {
    return this.row(uncheckedQuery<Row>(sql`SELECT * FROM ${nameOf(entity)} WHERE ${conditionOf(where)} LIMIT 1`));
  }

  async count<Row>(entity: Entity<Row>, where: Where<Row>): Promise<number> {
    const statement = sql`SELECT COUNT(*) AS total FROM ${nameOf(entity)} WHERE ${conditionOf(where)}`;
    return (await this.row(uncheckedQuery<{ total: number }>(statement)))?.total ?? 0;
  }
}
