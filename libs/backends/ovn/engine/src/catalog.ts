import { NORTHBOUND, type Northbound } from '@deuteron/ovn-schema';
import type { Session } from '@deuteron/platform/database';
import { shapeOf, type Monitor, type Shape, type Tables } from '@deuteron/platform/ovsdb';
import { keyOf, type Key } from './keys.js';
import type { AnyKind, FindDependents } from './kind.js';
import { AnyRows, type Holder, type OwnedColumns, type TableName } from './rows.js';

/** The columns, map keys and memberships that we own in one type of row, including those of its amendments. */
export interface Ownership {
  readonly kind: AnyKind;
  readonly columns: ReadonlyMap<string, Shape>;
  readonly mapKeys: ReadonlyMap<string, ReadonlySet<string>>;
  readonly heldBy: readonly Holder[];
}

const TABLES: Tables = NORTHBOUND.tables;

/** The kinds of key that exist, and what follows from their declarations. Prerequisites come before their dependents. */
export class Catalog {
  readonly #rowsByKind = new Map<AnyKind, AnyRows[]>();
  readonly #ownership = new Map<AnyRows, Ownership>();
  readonly #ownedColumns = new Map<AnyRows, OwnedColumns[]>();

  constructor(readonly kinds: readonly AnyKind[]) {
    for (const kind of kinds) {
      const declared = kind.parts.flatMap(({ owns }) => owns);
      const rowTypes = declared.filter((each) => each instanceof AnyRows);
      this.#rowsByKind.set(kind, rowTypes);
      for (const rows of rowTypes) {
        const amendments = declared.flatMap((each) => ('owned' in each && each.rows === rows ? [each.owned] : []));
        const ownedColumns = [rows.declaration, { columns: rows.declaration.identifiedBy }, ...amendments];
        this.#ownedColumns.set(rows, ownedColumns);
        this.#ownership.set(rows, combine(kind, rows.table, ownedColumns));
      }
    }
  }

  get rows(): Iterable<AnyRows> {
    return this.#ownership.keys();
  }

  kind(name: string): AnyKind | undefined {
    return this.kinds.find((kind) => kind.name === name);
  }

  rowsOf(kind: AnyKind): readonly AnyRows[] {
    return this.#rowsByKind.get(kind) ?? [];
  }

  ownership(rows: AnyRows): Ownership {
    const ownership = this.#ownership.get(rows);
    if (!ownership) throw new TypeError(`no kind lists these ${rows.table} rows in its "owns"`);
    return ownership;
  }

  keyOwning(rows: AnyRows, id: string): Key {
    return keyOf(this.ownership(rows).kind.name, id);
  }

  async dependents(session: Session, name: string, ids: readonly string[]): Promise<Key[]> {
    const searches = this.kinds.flatMap((kind) =>
      kind.parts.map(async ({ dependsOn = {} }) => {
        const finders: Partial<Record<string, FindDependents>> = dependsOn;
        return ((await finders[name]?.(session, ids)) ?? []).map(({ id }) => keyOf(kind.name, id));
      }),
    );
    return (await Promise.all(searches)).flat();
  }

  /** The tables and columns that the replica needs. */
  monitor(): Monitor<Northbound> {
    const wanted = new Map<TableName, string[]>([['NB_Global', ['external_ids']]]);
    const want = (table: TableName, columns: readonly string[]) =>
      wanted.set(table, [...(wanted.get(table) ?? []), ...columns]);
    for (const { watches = [] } of this.kinds.flatMap(({ parts }) => parts))
      for (const { table } of watches) want(table, ['name', 'external_ids']);
    for (const [rows, ownedColumns] of this.#ownedColumns) {
      want(rows.table, ['name', 'external_ids']);
      for (const { columns = [], mapKeys = {}, reads = [] } of ownedColumns)
        want(rows.table, [...columns, ...Object.keys(mapKeys), ...reads]);
      for (const holder of this.ownership(rows).heldBy) want(holder.rows.table, [holder.column]);
    }
    return Object.fromEntries(Array.from(wanted, ([table, columns]) => [table, { columns }]));
  }
}

function combine(kind: AnyKind, table: TableName, ownedColumns: readonly OwnedColumns[]): Ownership {
  const whole = new Set(ownedColumns.flatMap(({ columns = [] }) => columns));
  const types = Object.entries(TABLES[table] ?? {}).filter(([column]) => whole.has(column));
  const mapKeys = new Map<string, Set<string>>();
  for (const [column, keys = []] of ownedColumns.flatMap((owned) => Object.entries(owned.mapKeys ?? {}))) {
    if (!whole.has(column)) mapKeys.set(column, new Set([...(mapKeys.get(column) ?? []), ...keys]));
  }
  const heldBy = ownedColumns.flatMap((owned) => owned.heldBy ?? []);
  return { kind, columns: new Map(types.map(([column, type]) => [column, shapeOf(type)])), mapKeys, heldBy };
}
