import type { Entity, Session } from '@deuteron/platform/database';

/** Reads the child rows of many objects in one query, and gives each object its own. */
export async function childrenOf<Row, Key extends keyof Row>(
  session: Session,
  entity: Entity<Row>,
  key: Key,
  ids: readonly Row[Key][],
): Promise<(id: Row[Key]) => Row[]> {
  const groups = Map.groupBy(
    await session.find(entity, { [key]: ids } as Partial<Record<keyof Row, never>>),
    (row) => row[key],
  );
  return (id) => groups.get(id) ?? [];
}
