/** How a database is described to this library, and the row types that follow from a description. */

interface Atoms {
  string: string;
  integer: number;
  real: number;
  boolean: boolean;
  uuid: string;
}

export type AtomType = keyof Atoms;
export type Atom = Atoms[AtomType];

/** Exactly one value, at most one, a set, or a map. */
export type ColumnType = AtomType | `${AtomType}?` | `${AtomType}[]` | `${AtomType}->${AtomType}`;
export type TableSchema = Readonly<Record<string, ColumnType>>;
export type Tables = Readonly<Record<string, TableSchema>>;

export interface DatabaseSchema<D extends Tables = Tables> {
  readonly name: string;
  readonly tables: D;
}

/** A column's value as it is read. */
export type Value<C> = C extends AtomType
  ? Atoms[C]
  : C extends `${infer A extends AtomType}?`
    ? Atoms[A] | null
    : C extends `${infer A extends AtomType}[]`
      ? ReadonlySet<Atoms[A]>
      : C extends `${AtomType}->${infer A extends AtomType}`
        ? Readonly<Record<string, Atoms[A]>>
        : never;

/** A column's value as it is written: a set may also be given as an array. */
export type Input<C> = C extends `${infer A extends AtomType}[]`
  ? ReadonlySet<Atoms[A]> | readonly Atoms[A][]
  : Value<C>;

export type Row<T extends TableSchema, C extends keyof T = keyof T> = { readonly _uuid: string } & {
  readonly [K in C]: Value<T[K]>;
};
export type RowInput<T extends TableSchema> = { readonly [K in keyof T]?: Input<T[K]> };

/** A schema as RFC 7047 spells it: in an `.ovsschema` file, or in the reply to `get_schema`. */
export interface RawSchema {
  name: string;
  version: string;
  tables: Record<string, { columns: Record<string, { type: RawType }> }>;
}
type RawAtom = AtomType | { type: AtomType };
type RawType = AtomType | { key: RawAtom; value?: RawAtom; min?: number; max?: number | 'unlimited' };
