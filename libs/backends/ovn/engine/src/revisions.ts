/**
 * `ovn_revision_numbers`, kept as upstream keeps it: a row for each object with the revision that Northbound has. Deleting
 * the object clears the row's `standard_attr_id`, which records the deletion until Northbound has followed.
 */
import { OvnRevisionRow, selectFrom } from '@deuteron/model';
import { sql, STRAIGHT_JOIN, type Session, type Transaction } from '@deuteron/platform/database';
import type { AnyKind, Revision } from './kind.js';
import { idsAfter } from './sources.js';

const deletions = selectFrom('ovn_revision_numbers')
  .select('resource_uuid as id')
  .where('standard_attr_id', 'is', null);

export async function recordedAsDeleted(session: Session, ids: readonly string[]): Promise<Set<string>> {
  const rows = await session.rows(deletions.where('resource_uuid', 'in', ids));
  return new Set(rows.map(({ id }) => id));
}

/** No index finds a record that is behind, so a search reads objects, and this many at a time. */
const SEARCHED_AT_ONCE = 1000;

export interface StaleIds {
  readonly ids: readonly string[];
  /** The last id that was searched, if more follow. */
  readonly until?: string;
}

/** In order, the objects whose record is missing or behind, or that are recorded as deleted. */
export async function staleIds(
  session: Session,
  { source, revisionType }: AnyKind,
  after: string,
  limit: number,
): Promise<StaleIds> {
  if (typeof source !== 'string' || revisionType === undefined) return { ids: [] };
  const objects = idsAfter(source, after);
  const last = await session.row(
    objects
      .orderBy('object.id')
      .limit(1)
      .offset(SEARCHED_AT_ONCE - 1),
  );
  const behind = (last ? objects.where('object.id', '<=', last.id) : objects)
    .modifyFront(STRAIGHT_JOIN)
    .innerJoin('standardattributes as attributes', 'attributes.id', 'object.standard_attr_id')
    .leftJoin('ovn_revision_numbers as record', (join) =>
      join.onRef('record.resource_uuid', '=', 'object.id').on('record.resource_type', '=', revisionType),
    )
    .where((eb) => eb.not(eb('record.revision_number', '<=>', eb.ref('attributes.revision_number'))));
  const deleted = deletions.where('resource_type', '=', revisionType).where('resource_uuid', '>', after);
  const rows = await session.rows(
    behind
      .union(last ? deleted.where('resource_uuid', '<=', last.id) : deleted)
      .orderBy('id')
      .limit(limit),
  );
  return { ids: rows.map(({ id }) => id), until: last?.id };
}

/** Each object's revision in SQL, and the one that is recorded as written. */
export async function revisionsOf(session: Session, { source, revisionType }: AnyKind) {
  if (typeof source !== 'string' || revisionType === undefined) return undefined;
  const rows = await session.rows(
    idsAfter(source, '')
      .modifyFront(STRAIGHT_JOIN)
      .innerJoin('standardattributes as attributes', 'attributes.id', 'object.standard_attr_id')
      .leftJoin('ovn_revision_numbers as record', (join) =>
        join.onRef('record.resource_uuid', '=', 'object.id').on('record.resource_type', '=', revisionType),
      )
      .select(['attributes.revision_number as revision', 'record.revision_number as recorded']),
  );
  return new Map(rows.map((row) => [row.id, row]));
}

export async function recordRevisions(tx: Transaction, revisions: readonly Revision[]): Promise<void> {
  if (revisions.length === 0) return;
  const tuples = revisions
    .toSorted((a, b) => a.standard_attr_id - b.standard_attr_id)
    .flatMap(({ id, standard_attr_id, revision_number, types }) =>
      types.map((type) => sql`(${standard_attr_id}, ${id}, ${type}, ${revision_number}, NOW())`),
    );
  // IGNORE skips an object that has been deleted since it was read: its own key is on the way.
  await tx.execute(sql`
    INSERT IGNORE INTO ovn_revision_numbers (standard_attr_id, resource_uuid, resource_type, revision_number, created_at)
    VALUES ${tuples} ON DUPLICATE KEY UPDATE revision_number = VALUES(revision_number), updated_at = NOW()`);
}

export async function forgetRevisions(tx: Transaction, ids: readonly string[]): Promise<void> {
  await tx.delete(OvnRevisionRow, { resource_uuid: ids, standard_attr_id: null });
}
