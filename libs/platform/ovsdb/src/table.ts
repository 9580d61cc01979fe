import {
  decodeDatum,
  decodeMembers,
  decodePairs,
  defaultDatum,
  sameDatum,
  type Shape,
  type WireDatum,
} from './datum.js';
import { EntryIndex } from './entry-index.js';
import { patchMap, patchSet } from './patches.js';
import { RowChange, type Change, type Difference, type Entry, type SetColumn, type StoredRow } from './row-change.js';
import { RowIndex, type Index } from './row-index.js';

export type IndexKeys = string | Iterable<string> | null | undefined;

/**
 * The local replica of one table. A row is replaced when it changes, never edited, except that a large set or map is
 * shared by all versions of its row and always shows the latest content.
 */
export interface Table<R> extends Iterable<R> {
  readonly size: number;
  get(uuid: string): R | undefined;
  /** The rows that a set of references points at. */
  getAll(uuids: Iterable<string>): R[];
  /** Any row; for tables that have just one. */
  first(): R | undefined;
  /** Indexes rows by no key, one or several: `index((row) => row.external_ids['owner'])`. */
  index(keysOf: (row: R) => IndexKeys): Index<R>;
  /** Indexes rows by each member of a set, however large: from a child's UUID to its parents. */
  indexMembers(column: SetColumn<R>): Index<R>;
  /** Indexes the entries of each row's map, however large, by any number of terms each. */
  indexEntries(column: keyof R & string, termsOf: (key: string, value: string) => Iterable<string>): EntryIndex;
  /**
   * Called once every table shows the change, also for what changed during a disconnection, but not for the first
   * load. Returns the function that unsubscribes.
   */
  onChange(listener: (change: Change<R>) => void): () => void;
}

type WireRow = Record<string, WireDatum>;
export type TableUpdate = Record<string, { initial?: WireRow; insert?: WireRow; modify?: WireRow; delete?: null }>;

export class StoredTable {
  readonly listeners = new Set<(change: RowChange) => void>();
  private readonly rows = new Map<string, StoredRow>();
  private readonly indexers: ((change: RowChange) => void)[] = [];
  private readonly blank: StoredRow;

  constructor(readonly columns: ReadonlyMap<string, Shape>) {
    const defaults = Array.from(columns, ([column, shape]) => [column, defaultDatum(shape)] as const);
    this.blank = { _uuid: '', ...Object.fromEntries(defaults) };
  }

  get size(): number {
    return this.rows.size;
  }

  [Symbol.iterator](): Iterator<StoredRow> {
    return this.rows.values();
  }

  get(uuid: string): StoredRow | undefined {
    return this.rows.get(uuid);
  }

  getAll(uuids: Iterable<string>): StoredRow[] {
    return [...uuids].flatMap((uuid) => this.rows.get(uuid) ?? []);
  }

  first(): StoredRow | undefined {
    return this.rows.values().next().value;
  }

  index(keysOf: (row: StoredRow) => IndexKeys): Index<StoredRow> {
    const keys = (row: StoredRow | undefined) => {
      const found = (row && keysOf(row)) ?? [];
      return typeof found === 'string' ? [found] : [...found];
    };
    return this.addIndex(({ old, row }) => ({ removed: keys(old), added: keys(row) }));
  }

  indexMembers(column: string): Index<StoredRow> {
    return this.addIndex((change) => change.members(column));
  }

  indexEntries(column: string, termsOf: (key: string, value: string) => Iterable<string>): EntryIndex {
    const index = new EntryIndex(termsOf);
    this.addIndexer((change) => index.update(change.uuid, change.entries(column)));
    return index;
  }

  onChange(listener: (change: RowChange) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Applies what the server sent, and yields each row's change. */
  *apply(update: TableUpdate, isDifference: (column: string) => boolean): Generator<RowChange> {
    // Not `Object.entries`, which would parse all rows of a large update at once.
    for (const uuid of Object.keys(update)) {
      const { initial, insert, modify } = update[uuid] ?? {};
      const old = this.rows.get(uuid);
      const whole = initial ?? insert;
      if (whole) {
        const row = this.decode(uuid, whole);
        if (!old || !this.same(old, row)) yield this.store(new RowChange(uuid, old, row));
      } else if (modify) {
        if (!old) throw new Error(`the server changed row ${uuid}, which it never sent`);
        yield this.store(this.modify(old, modify, isDifference));
      } else if (old) {
        yield this.store(new RowChange(uuid, old, undefined));
      }
    }
  }

  /** Drops the rows that a complete snapshot of the table no longer has. */
  *retain(complete: TableUpdate): Generator<RowChange> {
    for (const [uuid, old] of this.rows) {
      if (!(uuid in complete)) yield this.store(new RowChange(uuid, old, undefined));
    }
  }

  private addIndex(keysIn: (change: RowChange) => Difference): Index<StoredRow> {
    const index = new RowIndex(this.rows);
    this.addIndexer((change) => {
      const { added, removed } = keysIn(change);
      for (const key of removed) index.remove(String(key), change.uuid);
      for (const key of added) index.add(String(key), change.uuid);
    });
    return index;
  }

  private addIndexer(indexer: (change: RowChange) => void): void {
    for (const [uuid, row] of this.rows) indexer(new RowChange(uuid, undefined, row));
    this.indexers.push(indexer);
  }

  private store(change: RowChange): RowChange {
    if (change.row) this.rows.set(change.uuid, change.row);
    else this.rows.delete(change.uuid);
    for (const indexer of this.indexers) indexer(change);
    return change;
  }

  private same(a: StoredRow, b: StoredRow): boolean {
    return this.columns.keys().every((column) => sameDatum(a[column], b[column]));
  }

  private decode(uuid: string, wire: WireRow): StoredRow {
    const row: StoredRow = { ...this.blank, _uuid: uuid };
    for (const [column, shape] of this.columns) {
      const datum = wire[column];
      if (datum !== undefined) row[column] = decodeDatum(shape, datum);
    }
    return row;
  }

  private modify(current: StoredRow, wire: WireRow, isDifference: (column: string) => boolean): RowChange {
    const old = { ...current };
    const row = { ...current };
    const sets = new Map<string, Difference>();
    const maps = new Map<string, Difference<Entry>>();
    for (const [column, datum] of Object.entries(wire)) {
      const shape = this.columns.get(column);
      if (!shape) continue;
      if (shape.kind === 'map' && isDifference(column)) {
        maps.set(column, patchMap(old, row, column, decodePairs(datum)));
      } else if (shape.kind === 'set' && isDifference(column)) {
        sets.set(column, patchSet(old, row, column, decodeMembers(datum)));
      } else {
        row[column] = decodeDatum(shape, datum);
      }
    }
    return new RowChange(current._uuid, old, row, { sets, maps });
  }
}
