import { getMetadataArgsStorage } from 'typeorm';
import { uncheckedQuery } from './assembled.js';
import type { Database } from './database.js';
import { identifier, sql, type SqlScalar } from './sql.js';
import { tableOf, type Entity, type Table } from './tables.js';

const QUERY = /^\s*(SELECT\b|WITH\b|\()/i;
const WRITES_NOTHING = /^\s*(SHOW|SET|START TRANSACTION|COMMIT|ROLLBACK|DO 0)\b/i;

/** A statement that would write was not sent. */
export class WriteRefused extends Error {}

const columnsAs = (names: readonly string[], valueOf: (name: string) => SqlScalar) =>
  names.map((name) => sql`${valueOf(name)} AS ${identifier(name)}`.text).join(', ');

const noRows = ({ columns }: Table, filler: SqlScalar) =>
  `SELECT ${columnsAs(columns, () => filler)} FROM DUAL WHERE FALSE`;

/**
 * Lets the usual queries run on a database that has not been upgraded, with no privilege but SELECT. A table that it
 * lacks reads as empty, and a column as NULL, because a query gets a common table expression of that table's name.
 */
export class ReadOnlyView {
  readonly #substitutes = new Map<string, string>();

  /** From now on `db` sends only reads. */
  static async imposeOn(db: Database): Promise<ReadOnlyView> {
    const view = new ReadOnlyView();
    db.filterStatements((text) => view.#rewrite(text));
    const stored = await db.autocommit((session) =>
      session.rows(
        uncheckedQuery<{ owner: string; name: string; field: string }>(sql`
        SELECT table_schema AS owner, table_name AS name, column_name AS field
        FROM information_schema.columns WHERE table_schema = DATABASE()`),
      ),
    );
    const byTable = Map.groupBy(stored, ({ name }) => name);
    for (const { target } of getMetadataArgsStorage().tables) {
      const table = tableOf(target as Entity);
      const found = byTable.get(table.name) ?? [];
      const missing = table.columns.filter((column) => !found.some(({ field }) => field === column));
      const [first] = found;
      if (!first) view.#substitutes.set(table.name, noRows(table, null));
      else if (missing.length > 0) {
        const source = `${identifier(first.owner).text}.${identifier(table.name).text}`;
        view.#substitutes.set(table.name, `SELECT *, ${columnsAs(missing, () => null)} FROM ${source}`);
      }
    }
    return view;
  }

  /** Queries find these rows in the entity's table, whatever the database holds. */
  show<Row extends object>(entity: Entity<Row>, rows: readonly Row[]): void {
    const table = tableOf(entity);
    const selects = rows.map(
      (row) => `SELECT ${columnsAs(table.columns, (name) => Reflect.get(row, name) as SqlScalar)}`,
    );
    this.#substitutes.set(table.name, selects.join(' UNION ALL ') || noRows(table, ''));
  }

  #rewrite(text: string): string {
    if (WRITES_NOTHING.test(text)) return text;
    if (!QUERY.test(text)) throw new WriteRefused('this connection only reads');
    const needed = [...this.#substitutes].filter(([name]) => text.includes(name));
    if (needed.length === 0) return text;
    const expressions = needed.map(([name, select]) => `${identifier(name).text} AS (${select})`);
    return `WITH ${expressions.join(', ')} ${text.replace(/^\s*WITH\b/i, ',')}`;
  }
}
