/** Applies the differences that the server sends for sets and maps, at a cost that follows the change. */
import type { MapDatum } from './datum.js';
import { setIn, type Difference, type Entry, type StoredRow } from './row-change.js';
import type { Atom } from './schema.js';

/** Up to this size a set or a map is copied when it changes. */
const MAX_COPIED = 64;

const sizesOfLargeMaps = new WeakMap<object, number>();

/** The number of entries in a map of the replica. A large one is counted only once. */
export function sizeOfMap(map: object): number {
  const size = sizesOfLargeMaps.get(map) ?? Object.keys(map).length;
  if (size > MAX_COPIED) sizesOfLargeMaps.set(map, size);
  return size;
}

function edit(map: MapDatum, { added, removed }: Difference<Entry>): MapDatum {
  for (const [key] of removed) Reflect.deleteProperty(map, key);
  // An assignment would not store the key `__proto__`.
  for (const [key, value] of added)
    Object.defineProperty(map, key, { value, enumerable: true, configurable: true, writable: true });
  return map;
}

/**
 * A pair that the map already has is a removal; any other is the key's new value. A large map is edited in place, and
 * the old row works its former content out only if asked.
 */
export function patchMap(old: StoredRow, row: StoredRow, column: string, pairs: Entry[]): Difference<Entry> {
  const map = old[column] as MapDatum;
  const added: Entry[] = [];
  const removed: Entry[] = [];
  for (const [key, value] of pairs) {
    const former = Object.hasOwn(map, key) ? map[key] : undefined;
    if (former !== undefined) removed.push([key, former]);
    if (former !== value) added.push([key, value]);
  }
  const size = sizeOfMap(map);
  const inPlace = size > MAX_COPIED;
  row[column] = edit(inPlace ? map : { ...map }, { added, removed });
  if (inPlace) {
    sizesOfLargeMaps.set(map, size + added.length - removed.length);
    let before: MapDatum | undefined;
    Object.defineProperty(old, column, {
      get: () => (before ??= edit({ ...map }, { added: removed, removed: added })),
    });
  }
  return { added, removed };
}

/** Toggles members. A large set is edited in place, and the old row works its former content out only if asked. */
export function patchSet(old: StoredRow, row: StoredRow, column: string, toggled: Atom[]): Difference {
  const before = setIn(old, column);
  const members = before.size > MAX_COPIED ? (before as Set<Atom>) : new Set(before);
  const added: Atom[] = [];
  const removed: Atom[] = [];
  for (const member of toggled) {
    if (members.delete(member)) removed.push(member);
    else {
      members.add(member);
      added.push(member);
    }
  }
  row[column] = members;
  if (members === before)
    Object.defineProperty(old, column, { get: () => members.symmetricDifference(new Set(toggled)) });
  return { added, removed };
}
