import { nameOf, sql, tableOf, type Entity, type NewRow, type Transaction } from '@deuteron/platform/database';
import { StandardAttributesRow, TagRow } from './entities.js';
import { Locks } from './locks.js';
import { noteChange, sqlNow, type ObjectRow } from './revisions.js';

export type NewObject<Row> = NewRow<Omit<Row, 'standard_attr_id'>> & {
  id: string;
  description?: string | null;
  tags?: readonly string[];
};

/**
 * Inserts objects at revision 1, and resolves to their `standard_attr_id`s. `alongside` may insert their child rows,
 * which then share the objects' round trip.
 */
export async function insertObjects<Row extends ObjectRow>(
  tx: Transaction,
  entity: Entity<Row>,
  objects: readonly NewObject<Row>[],
  alongside: (standardIds: readonly number[]) => Promise<unknown>[] = () => [],
): Promise<number[]> {
  const standardIds = await insertStandardAttributes(tx, entity, objects);
  await insertObjectRows(tx, entity, objects, standardIds, () => alongside(standardIds));
  return standardIds;
}

/** The first half of `insertObjects`, for a caller that sends it in the round trip of its checks. */
export function insertStandardAttributes(
  tx: Transaction,
  entity: Entity<ObjectRow>,
  objects: readonly { description?: string | null }[],
): Promise<number[]> {
  const now = sqlNow();
  const shared = { resource_type: tableOf(entity).name, created_at: now, updated_at: now, revision_number: 1 };
  return tx.insertNumbered(
    StandardAttributesRow,
    objects.map(({ description = '' }) => ({ ...shared, description })),
  );
}

/** The second half of `insertObjects`. It issues its statements before it returns. */
export async function insertObjectRows<Row extends ObjectRow>(
  tx: Transaction,
  entity: Entity<Row>,
  objects: readonly NewObject<Row>[],
  standardIds: readonly number[],
  alongside: () => Promise<unknown>[] = () => [],
): Promise<void> {
  const rows = objects.map((object, index) => ({ ...object, standard_attr_id: standardIds[index] ?? 0 }));
  noteChange(
    tx,
    entity,
    rows.map(({ id }) => id),
  );
  // The objects' own rows are sent first, since the others refer to them.
  await Promise.all([
    tx.insert(entity, rows as unknown as NewRow<Row>[]),
    tx.insert(
      TagRow,
      rows.flatMap(({ standard_attr_id, tags = [] }) => tags.map((tag) => ({ standard_attr_id, tag }))),
    ),
    ...alongside(),
  ]);
}

/** Applies those of `changes` that are the object's columns or its description. */
export async function updateObject<Row extends ObjectRow>(
  tx: Transaction,
  entity: Entity<Row>,
  id: string,
  changes: Partial<Row> & { description?: string | null },
): Promise<void> {
  await tx.lock(Locks.revise(entity, [id]), () => ({
    columns: tx.update<ObjectRow>(entity, { id }, changes),
    description:
      changes.description !== undefined &&
      tx.execute(sql`
        UPDATE ${nameOf(entity)} t STRAIGHT_JOIN standardattributes sa ON sa.id = t.standard_attr_id
        SET sa.description = ${changes.description} WHERE t.id = ${id}`),
  }));
}

/**
 * Deletes objects through their standard attributes, which takes their row and its children along. A child that is
 * an object itself must be deleted first: a cascade would leave its standard attributes and its OVN rows behind.
 */
export async function deleteObjects(tx: Transaction, entity: Entity<ObjectRow>, ids: readonly string[]): Promise<void> {
  if (ids.length === 0) return;
  noteChange(tx, entity, ids);
  await tx.execute(sql`
    DELETE sa FROM ${nameOf(entity)} t STRAIGHT_JOIN standardattributes sa ON sa.id = t.standard_attr_id
    WHERE t.id IN (${ids})`);
}
