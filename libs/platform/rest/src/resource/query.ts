import type { Viewer } from '../caller.js';

export type FilterValue = string | number | boolean | null;

export interface SortKey {
  readonly name: string;
  readonly descending: boolean;
}

export interface Query {
  readonly viewer: Viewer;
  /** An object must match one value of every filter. */
  readonly filters: Readonly<Record<string, readonly FilterValue[]>>;
  /** Ends with the resource's key when there is a limit or a marker, so that the order is total. */
  readonly sort?: readonly SortKey[];
  readonly limit?: number;
  /** The id of the object after which, in that order, the page starts. */
  readonly marker?: string;
  /** For a list that is read in pieces, in the order of its ids: the last id so far, which may be gone by now. */
  readonly after?: string;
  /** A reader that finds more objects than this may throw `LongList` instead of reading them. */
  readonly atOnce?: number;
  /** The attributes that will be used, if not all. A reader may skip the queries behind the others. */
  readonly fields?: ReadonlySet<string>;
}

export function byIds(viewer: Viewer, ids: readonly string[]): Query {
  return { viewer, filters: { id: ids } };
}

export function wants(query: Query, ...attributes: string[]): boolean {
  return attributes.some((attribute) => query.fields?.has(attribute) ?? true);
}

/** Thrown by a reader that cannot find a query's marker. */
export class UnknownMarker extends Error {}

/** Thrown by a reader in place of more objects than `atOnce`. It names them all, in order, to be read in pieces. */
export class LongList extends Error {
  constructor(readonly ids: string[]) {
    super();
  }
}

function compare(a: unknown, b: unknown): number {
  if (a === b) return 0;
  if (a === null || a === undefined) return -1;
  if (b === null || b === undefined) return 1;
  return typeof a === 'string' && typeof b === 'string' ? a.localeCompare(b) : Number(a) - Number(b);
}

/** Answers a query from a short list that is not a table. `key` is the attribute that a marker names. */
export function queryInMemory<T extends Readonly<Record<string, unknown>>>(
  items: readonly T[],
  query: Query,
  key = 'id',
): T[] {
  const { filters, sort = [], marker, after, limit } = query;
  const sorted = items.toSorted((a, b) =>
    sort.reduce((order, { name, descending }) => order || compare(a[name], b[name]) * (descending ? -1 : 1), 0),
  );
  const start = marker === undefined ? 0 : sorted.findIndex((item) => item[key] === marker) + 1;
  if (marker !== undefined && start === 0) throw new UnknownMarker();
  return sorted
    .slice(start)
    .filter((item) => after === undefined || compare(item[key], after) > 0)
    .filter((item) => Object.entries(filters).every(([name, values]) => values.some((value) => value === item[name])))
    .slice(0, limit);
}
