import { nameOf, sql, tableOf, type Entity, type NewRow, type Transaction } from '@deuteron/platform/database';
import { StandardAttributesRow, TagRow } from './entities.js';
import { OVN_KINDS, syncToOvn, type OvnKind } from './ovn-keys.js';

/** A row with standard attributes: a description, a revision, timestamps and tags. */
export interface ObjectRow {
  id: string;
  standard_attr_id: number;
}

export type NewObject<Row> = NewRow<Omit<Row, 'standard_attr_id'>> & {
  id: string;
  description?: string | null;
  tags?: readonly string[];
};

const kinds: Partial<Record<string, OvnKind>> = OVN_KINDS;

/** Records the objects as changed by this transaction, and returns those that were not yet. */
function noteChange(tx: Transaction, entity: Entity<ObjectRow>, ids: readonly string[]): string[] {
  const { name } = tableOf(entity);
  const kind = kinds[name];
  if (kind !== undefined) syncToOvn(tx, kind, ids);
  return ids.filter((id) => tx.firstTime(`${name}:${id}`));
}

/** The present moment as a `datetime` column holds it. */
export function sqlNow(): string {
  return new Date().toISOString().slice(0, 19).replace('T', ' ');
}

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
  const now = sqlNow();
  const shared = { resource_type: tableOf(entity).name, created_at: now, updated_at: now, revision_number: 1 };
  const standardIds = await tx.insertNumbered(
    StandardAttributesRow,
    objects.map(({ description = '' }) => ({ ...shared, description })),
  );
  const rows = objects.map((object, index) => ({ ...object, standard_attr_id: standardIds[index] ?? 0 }));
  noteChange(
    tx,
    entity,
    rows.map(({ id }) => id),
  );
  await Promise.all([
    tx.insert(entity, rows as unknown as NewRow<Row>[]),
    tx.insert(
      TagRow,
      rows.flatMap(({ standard_attr_id, tags = [] }) => tags.map((tag) => ({ standard_attr_id, tag }))),
    ),
    ...alongside(standardIds),
  ]);
  return standardIds;
}

/**
 * Raises the objects' revisions, once per transaction. This is also how an object is locked: other writers wait for
 * the changed row, on every Galera node, so revise first and then read what the change must not race with.
 */
export async function reviseObjects(tx: Transaction, entity: Entity<ObjectRow>, ids: readonly string[]): Promise<void> {
  const fresh = noteChange(tx, entity, ids);
  if (fresh.length === 0) return;
  await tx.execute(sql`
    UPDATE ${nameOf(entity)} t STRAIGHT_JOIN standardattributes sa ON sa.id = t.standard_attr_id
    SET sa.revision_number = sa.revision_number + 1, sa.updated_at = ${sqlNow()} WHERE t.id IN (${fresh})`);
}

/** Applies those of `changes` that are the object's columns or its description. */
export async function updateObject<Row extends ObjectRow>(
  tx: Transaction,
  entity: Entity<Row>,
  id: string,
  changes: Partial<Row> & { description?: string | null },
): Promise<void> {
  await Promise.all([
    reviseObjects(tx, entity, [id]),
    tx.update<ObjectRow>(entity, { id }, changes),
    changes.description !== undefined &&
      tx.execute(sql`
        UPDATE ${nameOf(entity)} t STRAIGHT_JOIN standardattributes sa ON sa.id = t.standard_attr_id
        SET sa.description = ${changes.description} WHERE t.id = ${id}`),
  ]);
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
