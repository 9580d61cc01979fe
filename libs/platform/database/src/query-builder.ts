/** Kysely builds and type-checks queries. It never runs one: they are sent through the pipeline like any statement. */
import { NOOP_QUERY_EXECUTOR, QueryCreator, type Compilable, type OperationNodeSource } from 'kysely';
import { compile } from './compiler.js';
import { sql, verbatim, type Sql, type SqlValue } from './sql.js';

/** `Tables` gives the row type of each table by its name. */
export function createQueryBuilder<Tables>(): QueryCreator<Tables> {
  return new QueryCreator<Tables>({ executor: NOOP_QUERY_EXECUTOR });
}

/** For `modifyFront`: the tables are joined in the order written, which spares the server a search for an order. */
export const STRAIGHT_JOIN = sql`STRAIGHT_JOIN`;

/** A query as it is sent, with the type of its rows. */
export class Compiled<Row> {
  declare readonly row: Row;

  constructor(readonly text: string) {}
}

type Built<Row> = Compilable<Row> & OperationNodeSource;

/** A query whose row type follows from what it selects. */
export type TypedQuery<Row> = Built<Row> | Compiled<Row>;

export function textOf(query: TypedQuery<unknown> | Sql): string {
  return 'text' in query ? query.text : compile(query.toOperationNode());
}

/** A parameter of `precompiled` that takes an array, for the right side of `in`. */
export type SqlList<Value> = Sql<Value> & { readonly isList: true };

type Arguments<Parameters extends readonly Sql[]> = {
  [Index in keyof Parameters]: Parameters[Index] extends SqlList<infer Value>
    ? readonly Value[]
    : Parameters[Index] extends Sql<infer Value>
      ? Value | Sql<Value>
      : never;
};

/**
 * Builds a query once, for a path that most requests take: building and compiling one costs 15 to 130 µs, and filling
 * in its values under 1 µs. Each parameter of `build` stands for a value or a piece of SQL, and none may be optional.
 */
export function precompiled<Parameters extends readonly Sql[], Row>(
  build: (...parameters: Parameters) => Built<Row>,
): (...values: Arguments<Parameters>) => Compiled<Row> {
  let parts: string[] | undefined;
  // An escaped value never holds a NUL, so one marks each end of a parameter's number.
  const markers = Array.from({ length: build.length }, (_, index) => verbatim(`\0${index}\0`));
  return (...values) => {
    parts ??= textOf(build(...(markers as unknown as Parameters))).split('\0');
    const filled = parts.map((part, index) => (index % 2 === 0 ? part : sql`${values[Number(part)] as SqlValue}`.text));
    return new Compiled(filled.join(''));
  };
}
