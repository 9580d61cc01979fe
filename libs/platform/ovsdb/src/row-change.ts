import { isSet, sameDatum, type Datum, type MapDatum } from './datum.js';
import type { Atom } from './schema.js';

export type SetColumn<R> = { [K in keyof R & string]: R[K] extends ReadonlySet<unknown> ? K : never }[keyof R & string];
type Member<S> = S extends ReadonlySet<infer M> ? M : never;

export type Entry = readonly [key: string, value: Atom];

export interface Difference<M = Atom> {
  readonly added: readonly M[];
  readonly removed: readonly M[];
}

export interface Change<R> {
  readonly uuid: string;
  /** Absent when the row is new. Reading a large set or map that changed costs its size: prefer `members`. */
  readonly old: R | undefined;
  /** Absent when the row is gone. */
  readonly row: R | undefined;
  changed(column: keyof R & string): boolean;
  /** What a set gained and lost, at a cost that follows the change. */
  members<K extends SetColumn<R>>(column: K): Difference<Member<R[K]>>;
}

export type StoredRow = { readonly _uuid: string } & Record<string, Datum>;

/** By column, the differences that the server sent. */
interface Patches {
  readonly sets: ReadonlyMap<string, Difference>;
  readonly maps: ReadonlyMap<string, Difference<Entry>>;
}

export class RowChange {
  constructor(
    readonly uuid: string,
    readonly old: StoredRow | undefined,
    readonly row: StoredRow | undefined,
    private readonly patches?: Patches,
  ) {}

  changed(column: string): boolean {
    if (this.patches?.sets.has(column) || this.patches?.maps.has(column)) return true;
    return !sameDatum(this.old?.[column], this.row?.[column]);
  }

  members(column: string): Difference {
    const known = this.patches?.sets.get(column);
    if (known) return known;
    const before = setIn(this.old, column);
    const after = setIn(this.row, column);
    if (before === after) return { added: [], removed: [] };
    return { added: [...after.difference(before)], removed: [...before.difference(after)] };
  }

  /** What a map gained and lost. Of a row that was sent whole, all entries count as replaced. */
  entries(column: string): Difference<Entry> {
    const known = this.patches?.maps.get(column);
    if (known) return known;
    if (this.old?.[column] === this.row?.[column]) return { added: [], removed: [] };
    const entriesOf = (row: StoredRow | undefined) => Object.entries((row?.[column] ?? {}) as MapDatum);
    return { added: entriesOf(this.row), removed: entriesOf(this.old) };
  }
}

export function setIn(row: StoredRow | undefined, column: string): ReadonlySet<Atom> {
  const datum = row?.[column];
  return isSet(datum) ? datum : new Set();
}
