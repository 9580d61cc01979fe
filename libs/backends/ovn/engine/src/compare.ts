/** Compares the owned part of one row with what it should be. */
import { defaultDatum, sameDatum, type Datum, type Shape } from '@deuteron/platform/ovsdb';
import type { Ownership } from './catalog.js';
import { SomeEntries, type AnyRow, type AnyRows } from './rows.js';

export type StringMap = Readonly<Partial<Record<string, string>>>;
export type Content = Readonly<Record<string, Datum | SomeEntries | undefined>>;

export interface Difference {
  /** Whole columns to replace. */
  readonly columns: Record<string, Datum>;
  /** By column, the map keys to set, or with `null` to remove. */
  readonly keys: Record<string, Record<string, string | null>>;
}

export function isEmpty({ columns, keys }: Difference): boolean {
  return Object.keys(columns).length + Object.keys(keys).length === 0;
}

export function mapIn(content: Content | undefined, column: string): StringMap {
  return (content?.[column] ?? {}) as StringMap;
}

type Canonical = NonNullable<AnyRows['declaration']['canonical']>;

function canonicalised(datum: Datum, column: string, shape: Shape, canonical: Canonical): Datum {
  const canonicalise = (name: string, atom: unknown) => canonical[name]?.(String(atom)) ?? String(atom);
  if (shape.kind === 'set')
    return new Set(Array.from(datum as ReadonlySet<unknown>, (member) => canonicalise(column, member)));
  if (shape.kind !== 'map') return datum;
  return Object.fromEntries(Object.entries(datum as StringMap).map(([key, value]) => [key, canonicalise(key, value)]));
}

/** A key may be a user's text, such as `constructor`. */
function entryOf(map: StringMap, key: string): string | undefined {
  return Object.hasOwn(map, key) ? map[key] : undefined;
}

function changedKeys(keys: Iterable<string>, current: StringMap, wanted: StringMap, canonical: Canonical = {}) {
  const changed: Record<string, string | null> = {};
  for (const key of keys) {
    const [has, wants, canonicalise] = [
      entryOf(current, key),
      entryOf(wanted, key),
      Object.hasOwn(canonical, key) && canonical[key],
    ];
    if (
      has === wants ||
      (canonicalise && has !== undefined && wants !== undefined && canonicalise(has) === canonicalise(wants))
    )
      continue;
    changed[key] = wants ?? null;
  }
  return changed;
}

/** What would make `current` like `wanted`. */
export function compare(rows: AnyRows, ownership: Ownership, current: AnyRow | undefined, wanted: Content): Difference {
  const { canonical, byEntry } = rows.declaration;
  const difference: Difference = { columns: {}, keys: {} };
  for (const [column, shape] of ownership.columns) {
    const has = current?.[column] ?? defaultDatum(shape);
    const wants = wanted[column] ?? defaultDatum(shape);
    if (wants instanceof SomeEntries) {
      const changed = changedKeys(wants.entries.keys(), mapIn(current, column), Object.fromEntries(wants.entries));
      if (Object.keys(changed).length > 0) difference.keys[column] = changed;
      continue;
    }
    if (sameDatum(has, wants)) continue;
    if (
      canonical &&
      sameDatum(canonicalised(has, column, shape, canonical), canonicalised(wants, column, shape, canonical))
    )
      continue;
    if (current && byEntry?.includes(column)) {
      const [from, to] = [mapIn(current, column), mapIn(wanted, column)];
      difference.keys[column] = changedKeys(Object.keys({ ...from, ...to }), from, to);
    } else difference.columns[column] = wants;
  }
  for (const [column, keys] of ownership.mapKeys) {
    const changed = changedKeys(keys, mapIn(current, column), mapIn(wanted, column), canonical);
    if (Object.keys(changed).length > 0) difference.keys[column] = changed;
  }
  return difference;
}
