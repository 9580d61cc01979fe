/** A plan as plain data, for people and for tests. */
import type { PlanEntry } from '@deuteron/bus';
import type { Datum } from '@deuteron/platform/ovsdb';
import { mapIn } from './compare.js';
import type { Edit, ParentSet } from './diff.js';
import type { Key } from './keys.js';
import type { Observed } from './observed.js';
import type { LoadedKey, Plan } from './planner.js';
import { usesIn } from './row-use.js';

function show(datum: Datum | undefined): string {
  return datum === undefined || datum === null
    ? 'nothing'
    : JSON.stringify(datum instanceof Set ? [...datum].sort() : datum);
}

function labelOf(name: Datum | undefined, uuid: string): string {
  return typeof name === 'string' && name !== '' ? name : uuid;
}

export function describeEdit(
  { key, action, table, uuid, current, columns, keys, joins, leaves }: Edit,
  observed: Observed,
): PlanEntry {
  const line = (what: string, from: Datum | undefined, to: Datum) =>
    `${what}: ${current ? `${show(from)} -> ` : ''}${show(to)}`;
  const set = (parentSet: ParentSet) =>
    `${parentSet.column} of ${parentSet.table} ${labelOf(observed.anyTable(parentSet.table).get(parentSet.uuid)?.name, parentSet.uuid)}`;
  const details = [
    ...Object.entries(columns).map(([column, value]) => line(column, current?.[column], value)),
    ...Object.entries(keys).flatMap(([column, entries]) =>
      Object.entries(entries).map(([name, value]) => line(`${column}:${name}`, mapIn(current, column)[name], value)),
    ),
    ...joins.map((parentSet) => `joins ${set(parentSet)}`),
    ...leaves.map((parentSet) => `leaves ${set(parentSet)}`),
  ];
  return { key, action, table, row: labelOf(current?.name ?? columns.name, uuid), details };
}

function describeUse({ kind, id }: LoadedKey, observed: Observed): string[] {
  return usesIn(kind).flatMap(({ rows, facts }) =>
    observed.existing(rows, id).flatMap(({ row }) => facts.describe?.(row) ?? []),
  );
}

/** Leaves out the prerequisites that were planned along with `keys`, since their own page reports them. */
export function describe(
  { edits, orphans, failures }: Pick<Plan, 'edits' | 'failures'> & { orphans: readonly LoadedKey[] },
  keys: readonly Key[],
  observed: Observed,
): PlanEntry[] {
  const asked = new Set(keys);
  const entries: PlanEntry[] = [
    ...edits.map((edit) => describeEdit(edit, observed)),
    ...orphans.map((orphan) => ({
      key: orphan.key,
      action: 'orphan' as const,
      details: ['Northbound has rows for it, and SQL no record of it', ...describeUse(orphan, observed)],
    })),
    ...Array.from(failures, ([key, reason]) => ({ key, action: 'fail' as const, details: [reason] })),
  ];
  return entries.filter(({ key }) => asked.has(key));
}
