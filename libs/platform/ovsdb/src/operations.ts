/** Operations are plain data, so that a plan can be printed or compared before, or instead of, being committed. */
import { randomUUID } from 'node:crypto';
import type { AtomType, Input, RowInput, Tables, TableSchema } from './schema.js';

type Comparison = '==' | '!=' | 'includes' | 'excludes' | '<' | '<=' | '>' | '>=';

export type Condition<T extends TableSchema> =
  | readonly ['_uuid', '==' | '!=', string]
  | { [K in keyof T & string]: readonly [K, Comparison, Input<T[K]>] }[keyof T & string];

/** One row's UUID, or conditions that must all hold. No condition selects every row. */
export type Where<T extends TableSchema> = string | readonly Condition<T>[];

/** `insert` into a map leaves a key that exists as it is: to replace a value, `delete` its key first. */
export type Mutation<T extends TableSchema> = {
  [K in keyof T & string]: T[K] extends `${AtomType}->${AtomType}`
    ? readonly [K, 'insert' | 'delete', Input<T[K]>] | readonly [K, 'delete', readonly string[]]
    : T[K] extends `${AtomType}[]`
      ? readonly [K, 'insert' | 'delete', Input<T[K]>]
      : T[K] extends 'integer' | 'real'
        ? readonly [K, '+=' | '-=', number]
        : never;
}[keyof T & string];

export type Clause = readonly [column: string, operator: string, value: unknown];
export type Columns = Readonly<Record<string, unknown>>;
type Target = { readonly table: string; readonly where: string | readonly Clause[] };

export interface Insert {
  readonly op: 'insert';
  readonly table: string;
  readonly row: Columns;
  /** Other operations of the transaction, earlier or later, refer to the new row by this. */
  readonly uuid: string;
}

export type Operation =
  | Insert
  | (Target & { readonly op: 'update'; readonly row: Columns })
  | (Target & { readonly op: 'mutate'; readonly mutations: readonly Clause[] })
  | (Target & { readonly op: 'delete' })
  | (Target & { readonly op: 'wait'; readonly until: '==' | '!='; readonly row?: Columns });

export interface OperationResult {
  /** The row that an `insert` made. */
  readonly uuid?: string;
  /** How many rows an `update`, `mutate` or `delete` matched. */
  readonly count?: number;
}

/** Builds operations that are checked against one database's tables and columns. */
export class Operations<D extends Tables> {
  /** `uuid` is the new row's UUID, or an identifier such as `row1` that names it within the transaction. */
  insert<N extends keyof D & string>(table: N, row: RowInput<D[N]>, uuid: string = randomUUID()): Insert {
    return { op: 'insert', table, row, uuid };
  }

  update<N extends keyof D & string>(table: N, where: Where<D[N]>, row: RowInput<D[N]>): Operation {
    return { op: 'update', table, where, row };
  }

  mutate<N extends keyof D & string>(table: N, where: Where<D[N]>, mutations: readonly Mutation<D[N]>[]): Operation {
    return { op: 'mutate', table, where, mutations };
  }

  /** Sets some keys of a map, removes those whose value is `null`, and leaves the others alone. */
  setKeys<N extends keyof D & string>(
    table: N,
    where: Where<D[N]>,
    column: { [K in keyof D[N] & string]: D[N][K] extends 'string->string' ? K : never }[keyof D[N] & string],
    entries: Readonly<Record<string, string | null>>,
  ): Operation {
    const kept = Object.fromEntries(Object.entries(entries).filter(([, value]) => value !== null));
    const mutations: Clause[] = [
      [column, 'delete', Object.keys(entries)],
      [column, 'insert', kept],
    ];
    return { op: 'mutate', table, where, mutations };
  }

  delete<N extends keyof D & string>(table: N, where: Where<D[N]>): Operation {
    return { op: 'delete', table, where };
  }

  /** Fails the transaction, at once, unless some row matches. */
  exists<N extends keyof D & string>(table: N, where: Where<D[N]>): Operation {
    return { op: 'wait', table, where, until: '!=' };
  }

  /** Fails the transaction, at once, if any row matches. */
  absent<N extends keyof D & string>(table: N, where: Where<D[N]>): Operation {
    return { op: 'wait', table, where, until: '==' };
  }

  /** Fails the transaction, at once, unless rows match and all of them have exactly these values. */
  wait<N extends keyof D & string>(table: N, where: Where<D[N]>, row: RowInput<D[N]>): Operation {
    return { op: 'wait', table, where, until: '==', row };
  }
}
