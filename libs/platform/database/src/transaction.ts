import { allNamed, type Resolved } from '@deuteron/platform/runtime';
import type { ResultSetHeader } from 'mysql2';
import { Lock, type Locking } from './lock.js';
import { Outbox } from './outbox.js';
import type { Pipeline } from './pipeline.js';
import { textOf, type TypedQuery } from './query-builder.js';
import { deleteReturning, insertReturningIds, insertSelectedReturning } from './returning.js';
import type { RowWaits } from './row-queues.js';
import { conditionOf, matchesNothing, nameOf, Session, type Where } from './session.js';
import { identifier, sql, type Sql, type SqlValue } from './sql.js';
import { tableOf, type Entity } from './tables.js';

type Nullable<Row> = { [Column in keyof Row]: null extends Row[Column] ? Column : never }[keyof Row];

/** A row to insert: a nullable column may be left out. Properties that are not columns are ignored. */
export type NewRow<Row> = Omit<Row, Nullable<Row>> & Partial<Row>;

type WithExpressions<Row> = { [Column in keyof Row]: Row[Column] | Sql };

type Values = Readonly<Record<string, SqlValue | undefined>>;

function columnsSetIn(entity: Entity<unknown>, rows: readonly Values[]): string[] {
  return tableOf(entity).columns.filter((column) => rows.some((row) => row[column] !== undefined));
}

function insertion(entity: Entity<unknown>, rows: readonly Values[]): Sql {
  const columns = columnsSetIn(entity, rows);
  const tuples = rows.map(
    (row) => sql`(${columns.map((name) => (row[name] === undefined ? sql`DEFAULT` : row[name]))})`,
  );
  return sql`INSERT INTO ${nameOf(entity)} (${columns.map(identifier)}) VALUES ${tuples}`;
}

/** A session that writes. Its body may run again after a lost race, so effects outside SQL go through `outbox`. */
export class Transaction extends Session {
  readonly outbox = new Outbox();
  /** Called once the transaction has committed, for log lines and metrics, which a crash may lose. They must not throw. */
  readonly afterCommit: (() => void)[] = [];
  readonly #done = new Set<string>();

  constructor(
    pipeline: Pipeline,
    private readonly waits?: RowWaits,
  ) {
    super(pipeline);
  }

  /** True only the first time that this run of the transaction asks about `key`. */
  firstTime(key: string): boolean {
    return this.#done.size < this.#done.add(key).size;
  }

  /**
   * Takes locks, in order, and then calls `read`, whose first statements share their round trip. What it reads is
   * therefore as the last holder of each lock left it. It returns one promise, or several by name.
   */
  lock(locks: Locking): Promise<void>;
  lock<Result>(locks: Locking, read: () => Promise<Result>): Promise<Result>;
  lock<Reads extends Readonly<Record<string, unknown>>>(locks: Locking, read: () => Reads): Promise<Resolved<Reads>>;
  async lock(locks: Locking, read?: () => Promise<unknown> | Readonly<Record<string, unknown>>): Promise<unknown> {
    const all = locks instanceof Lock ? [locks] : locks;
    const taken = all.map((lock) => ({ rows: lock.rows, statements: lock.statementsFor(this) }));
    const locked = this.waitingFor(
      taken.flatMap(({ rows, statements }) => (statements.length > 0 ? rows : [])),
      () => Promise.all(taken.flatMap(({ statements }) => statements).map((statement) => this.execute(statement))),
    );
    const result = Promise.try(() => {
      const reads = read?.();
      return reads === undefined || reads instanceof Promise ? reads : allNamed(reads);
    });
    return (await allNamed({ locked, result })).result;
  }

  /** For statements that lock rows which many may want, named as in `Lock`. `send` is called at once. */
  waitingFor<T>(rows: readonly string[], send: () => Promise<T>): Promise<T> {
    const notYetHeld = rows.filter((row) => this.firstTime(`lock:${row}`));
    return this.waits && notYetHeld.length > 0 ? this.waits.during(notYetHeld, send) : send();
  }

  /** Resolves to the number of rows that the statement matched. */
  async execute(statement: TypedQuery<unknown> | Sql): Promise<number> {
    return ((await this.pipeline.send(textOf(statement))) as ResultSetHeader).affectedRows;
  }

  async insert<Row>(entity: Entity<Row>, rows: readonly NewRow<Row>[]): Promise<void> {
    if (rows.length > 0) await this.execute(insertion(entity, rows));
  }

  /** Inserts into a table whose `id` is generated, and resolves to the ids in the rows' order. */
  insertNumbered<Row extends { id: number }>(
    entity: Entity<Row>,
    rows: readonly WithExpressions<NewRow<Omit<Row, 'id'>>>[],
  ): Promise<number[]> {
    return insertReturningIds(this.pipeline, rows as readonly Values[], (some) => insertion(entity, some));
  }

  /**
   * Inserts the rows of a query that selects these text columns by name, and resolves to those that it inserted. A row
   * that a key refuses is skipped, or the transaction runs again. So the query must leave out the rows that exist.
   */
  insertSelected<Row, Column extends keyof Row & string>(
    entity: Entity<Row>,
    columns: readonly Column[],
    query: Sql,
  ): Promise<Pick<Row, Column>[]> {
    return insertSelectedReturning(this.pipeline, nameOf(entity), columns, query);
  }

  /** Inserts, or overwrites the given columns of the row that has the same key. */
  async upsert<Row>(entity: Entity<Row>, rows: readonly NewRow<Row>[]): Promise<void> {
    if (rows.length === 0) return;
    const values = rows as readonly Values[];
    const overwrites = columnsSetIn(entity, values)
      .map(identifier)
      .map((column) => sql`${column} = VALUES(${column})`);
    await this.execute(sql`${insertion(entity, values)} ON DUPLICATE KEY UPDATE ${overwrites}`);
  }

  /** Deletes the matching rows and then inserts `rows`, in one round trip. */
  async replace<Row>(entity: Entity<Row>, where: Where<Row>, rows: readonly NewRow<Row>[]): Promise<void> {
    await Promise.all([this.delete(entity, where), this.insert(entity, rows)]);
  }

  /** Sets the columns that `changes` defines; its other properties are ignored, so a request's patch can be passed. */
  async update<Row>(entity: Entity<Row>, where: Where<Row>, changes: Partial<Row>): Promise<number> {
    const values = changes as Values;
    const assignments = columnsSetIn(entity, [values]).map(
      (name) => sql`${identifier(name)} = ${values[name] ?? null}`,
    );
    if (assignments.length === 0 || matchesNothing(where)) return 0;
    return this.execute(sql`UPDATE ${nameOf(entity)} SET ${assignments} WHERE ${conditionOf(where)}`);
  }

  async delete<Row>(entity: Entity<Row>, where: Where<Row>): Promise<number> {
    if (matchesNothing(where)) return 0;
    return this.execute(sql`DELETE FROM ${nameOf(entity)} WHERE ${conditionOf(where)}`);
  }

  /** Resolves to `selection` for each row that it deleted. */
  deleteSelecting<Selected>(entity: Entity<unknown>, condition: Sql, selection: Sql<Selected>): Promise<Selected[]> {
    return deleteReturning(this.pipeline, nameOf(entity), condition, selection);
  }
}
