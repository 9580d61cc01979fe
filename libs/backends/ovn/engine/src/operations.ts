import type { Clause, Operation } from '@deuteron/platform/ovsdb';
import type { Edit, ParentSet } from './diff.js';

function withoutRemovals(entries: Record<string, string | null>): Record<string, string | null> {
  return Object.fromEntries(Object.entries(entries).filter(([, value]) => value !== null));
}

function rowOperations({ action, table, uuid, columns, keys }: Edit): Operation[] {
  const maps = Object.entries(keys);
  if (action === 'create') return [{ op: 'insert', table, uuid, row: { ...columns, ...keys } }];
  if (action === 'delete') return [{ op: 'delete', table, where: uuid }];
  const mutations = maps.flatMap(([column, entries]): Clause[] => [
    [column, 'delete', Object.keys(entries)],
    [column, 'insert', withoutRemovals(entries)],
  ]);
  const operations: Operation[] = [];
  if (Object.keys(columns).length > 0) operations.push({ op: 'update', table, where: uuid, row: columns });
  if (mutations.length > 0) operations.push({ op: 'mutate', table, where: uuid, mutations });
  return operations;
}

/** One mutation for each set, however many rows join or leave it. */
function membershipOperations(
  edits: readonly Edit[],
  parentSetsOf: (edit: Edit) => readonly ParentSet[],
  mutator: 'insert' | 'delete',
) {
  const sets = new Map<string, ParentSet & { members: string[] }>();
  for (const edit of edits) {
    for (const parentSet of parentSetsOf(edit)) {
      const set = sets.get(parentSet.uuid + parentSet.column) ?? { ...parentSet, members: [] };
      set.members.push(edit.uuid);
      sets.set(parentSet.uuid + parentSet.column, set);
    }
  }
  return Array.from(sets.values()).flatMap(({ table, uuid, column, members }): Operation[] => {
    const mutation: Operation = { op: 'mutate', table, where: uuid, mutations: [[column, mutator, members]] };
    // A mutation of a parent that has just gone succeeds, and the server then silently drops the new child.
    return mutator === 'insert' ? [{ op: 'wait', table, where: uuid, until: '!=' }, mutation] : [mutation];
  });
}

/** Puts members straight into the insert of a new parent, since some sets may never be empty: a meter's bands. */
function withFirstMembers(edits: readonly Edit[]): Edit[] {
  const sets = new Map<string, Record<string, Set<string>>>();
  for (const { action, uuid } of edits) if (action === 'create') sets.set(uuid, {});
  for (const { uuid: member, joins } of edits) {
    for (const { uuid, column } of joins) {
      const parent = sets.get(uuid);
      if (parent) (parent[column] ??= new Set()).add(member);
    }
  }
  return edits.map((edit) => ({
    ...edit,
    columns: { ...edit.columns, ...sets.get(edit.uuid) },
    joins: edit.joins.filter(({ uuid }) => !sets.has(uuid)),
  }));
}

export function operationsFor(planned: readonly Edit[]): Operation[] {
  const edits = withFirstMembers(planned);
  return [
    ...edits.flatMap(rowOperations),
    ...membershipOperations(edits, ({ leaves }) => leaves, 'delete'),
    ...membershipOperations(edits, ({ joins }) => joins, 'insert'),
  ];
}
