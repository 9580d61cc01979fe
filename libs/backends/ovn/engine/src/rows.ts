/**
 * Declares which Northbound rows, columns and map keys are ours. Other programs write to the same tables and even the
 * same rows, so whatever no declaration names is never compared and never written.
 */
import type { Northbound } from '@deuteron/ovn-schema';
import type { Datum, Input, Row } from '@deuteron/platform/ovsdb';

export type TableName = keyof Northbound;
/** Of its columns the replica holds `name`, `external_ids`, and those that some declaration owns or reads. */
export type NbRow<N extends TableName> = Row<Northbound[N]>;
export type AnyRow = { readonly _uuid: string } & Readonly<Record<string, Datum | undefined>>;

type Column<N extends TableName> = keyof Northbound[N] & string;
type ColumnOfType<N extends TableName, Type> = {
  [C in Column<N>]: Northbound[N][C] extends Type ? C : never;
}[Column<N>];

/** For a `byEntry` map: the entries to have, or with `undefined` to lack. All other entries stay as they are. */
export class SomeEntries {
  constructor(readonly entries: ReadonlyMap<string, string | undefined>) {}
}

/** An owned column or map key that is left out, or undefined, is wanted empty. */
export type Values<N extends TableName> = {
  readonly [C in Column<N>]?: Northbound[N][C] extends 'uuid?'
    ? Ref | null
    : Northbound[N][C] extends 'uuid[]'
      ? readonly Ref[]
      : Northbound[N][C] extends `${string}->${string}`
        ? Partial<Input<Northbound[N][C]>> | SomeEntries
        : Input<Northbound[N][C]>;
};

export interface OwnedColumns {
  readonly columns?: readonly string[];
  readonly mapKeys?: Readonly<Partial<Record<string, readonly string[]>>>;
  readonly reads?: readonly string[];
  readonly heldBy?: readonly Holder[];
}

interface TypedOwnedColumns<N extends TableName> {
  /** Columns that are wholly ours. */
  readonly columns?: readonly Column<N>[];
  /** Our keys in the maps that we share with others. */
  readonly mapKeys?: { readonly [C in ColumnOfType<N, 'string->string'>]?: readonly string[] };
  /** Columns that others write and a translation looks at. */
  readonly reads?: readonly Column<N>[];
}

interface RowMatching<R> {
  /** The id of the object that a row belongs to, or nothing for a row that is not one of these. */
  readonly owner?: (row: R) => string | undefined;
  /** In place of `owner`, for rows that do not name theirs: such a row belongs to the owner of the parent that holds it. */
  readonly nested?: (row: R) => boolean;
  /** The names of an object's rows, by which they are found again after someone has removed the `external_ids` that name their owner. */
  readonly names?: (id: string) => readonly string[];
  /** Rows that are not known to be ours. One is updated in place of creating a row of its identity, and none is ever deleted. */
  readonly adopts?: AnyRows;
  /** The UUID to create the row with. */
  readonly uuid?: (id: string) => string;
  /** The sets that may hold such a row. Its membership in them is ours; their other members are not. */
  readonly heldBy?: readonly Holder[];
  /** Maps that are wholly ours, but so large that only the entries that differ are written. */
  readonly byEntry?: readonly string[];
  /** For columns and map keys whose text lists things in no particular order: the canonical form to compare by. */
  readonly canonical?: Readonly<Partial<Record<string, (text: string) => string>>>;
}

export interface RowsDeclaration<N extends TableName> extends TypedOwnedColumns<N>, RowMatching<NbRow<N>> {
  /** The columns that tell one object's rows apart. Without them an object has at most one such row. */
  readonly identifiedBy?: readonly Column<N>[];
}

/** Points at one row of some object, whether or not that row exists yet. The object is thereby a prerequisite. */
export class Ref {
  constructor(
    readonly rows: AnyRows,
    readonly id: string,
    readonly identity: string,
  ) {}
}

/** One set that a row is wanted in. */
export interface Parent {
  readonly holder: Holder;
  readonly ref: Ref;
}

/** A column of references through which our rows hold other rows, such as a switch's `ports`. */
export class Holder {
  constructor(
    readonly rows: AnyRows,
    readonly column: string,
  ) {}

  of(id: string, ...identity: readonly (string | number)[]): Parent {
    return { holder: this, ref: this.rows.ref(id, ...identity) };
  }
}

/** A row as it should be. */
export interface Draft {
  readonly rows: AnyRows;
  readonly values: Readonly<Record<string, unknown>>;
  readonly parents: readonly Parent[];
  /** Only adds to the draft of the same row, if the object has one. */
  readonly amends: boolean;
}

/** A type of row, as the engine sees it. */
export class AnyRows {
  constructor(
    readonly table: TableName,
    readonly declaration: OwnedColumns & RowMatching<AnyRow> & { readonly identifiedBy?: readonly string[] },
  ) {}

  get heldBy(): readonly Holder[] {
    return this.declaration.heldBy ?? [];
  }

  /** `identity` gives the values of the `identifiedBy` columns. */
  ref(id: string, ...identity: readonly (string | number)[]): Ref {
    return new Ref(this, id, identity.join(' '));
  }

  /** A nested row is told apart only from the others in its parent. */
  identityOf(values: Readonly<Record<string, unknown>>, parentIdentity = ''): string {
    const own = (this.declaration.identifiedBy ?? []).map((column) => values[column]).join(' ');
    return this.declaration.nested ? `${parentIdentity}/${own}` : own;
  }
}

/** A type of row, such as "the ACL of a security group rule". Several types may share a table. */
export class Rows<N extends TableName> extends AnyRows {
  constructor(
    override readonly table: N,
    declaration: RowsDeclaration<N>,
  ) {
    super(table, declaration as AnyRows['declaration']);
  }

  row(values: Values<N>, ...parents: readonly Parent[]): Draft {
    return { rows: this, values, parents, amends: false };
  }

  holder(column: ColumnOfType<N, 'uuid[]'>): Holder {
    return new Holder(this, column);
  }

  /** The value of a `byEntry` map of which only these entries are to be compared and written. */
  someEntries(entries: SomeEntries['entries']): SomeEntries {
    return new SomeEntries(entries);
  }

  entriesBy(column: ColumnOfType<N, 'string->string'>, termsOf: EntryLookup<N>['termsOf']): EntryLookup<N> {
    return new EntryLookup(this.table, column, termsOf);
  }

  /** Lets an extension own more columns and map keys of these rows, and their membership in more sets. */
  amendment(owned: TypedOwnedColumns<N> & Pick<OwnedColumns, 'heldBy'>): Amendment<N> {
    return new Amendment(this, owned);
  }
}

export class AnyAmendment {
  constructor(
    readonly rows: AnyRows,
    readonly owned: OwnedColumns,
  ) {}
}

export class Amendment<N extends TableName> extends AnyAmendment {
  /** Maps are merged into the row's by key; other values replace the row's. */
  row(values: Values<N>, ...parents: readonly Parent[]): Draft {
    return { rows: this.rows, values, parents, amends: true };
  }
}

/** An index of the replica, for finding rows by something other than their owner. It is built on first use. */
export class Lookup<N extends TableName> {
  constructor(
    readonly table: N,
    readonly keysOf: (row: NbRow<N>) => string | readonly string[] | undefined,
  ) {}
}

/** As `Lookup`, for finding entries within one row's large map by something other than their keys. */
export class EntryLookup<N extends TableName> {
  constructor(
    readonly table: N,
    readonly column: ColumnOfType<N, 'string->string'>,
    readonly termsOf: (key: string, value: string) => Iterable<string>,
  ) {}
}
