/**
 * `ovn_revision_numbers`, kept as upstream keeps it: a row for each object with the revision that Northbound has. Deleting
 * the object clears the row's `standard_attr_id`, which records the deletion until Northbound has followed.
 */
import { identifier, sql, type Session, type Sql, type Transaction } from '@deuteron/platform/database';
import type { AnyKind, Identified, Revision } from './kind.js';

export async function recordedAsDeleted(session: Session, ids: readonly string[]): Promise<Set<string>> {
  const rows = await session.rows<Identified>(sql`
    SELECT resource_uuid AS id FROM ovn_revision_numbers WHERE resource_uuid IN (${ids}) AND standard_attr_id IS NULL`);
  return new Set(rows.map(({ id }) => id));
}

/** No index finds a record that is behind, so a search reads objects, and this many at a time. */
const SEARCHED_AT_ONCE = 1000;

export interface Stretch {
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
): Promise<Stretch> {
  if (typeof source !== 'string' || revisionType === undefined) return { ids: [] };
  const last = await session.row<Identified>(sql`
    SELECT id FROM ${identifier(source)} WHERE id > ${after} ORDER BY id LIMIT 1 OFFSET ${SEARCHED_AT_ONCE - 1}`);
  const within = (id: Sql) => (last ? sql`${id} > ${after} AND ${id} <= ${last.id}` : sql`${id} > ${after}`);
  const rows = await session.rows<Identified>(sql`
    (SELECT STRAIGHT_JOIN object.id FROM ${identifier(source)} object
      JOIN standardattributes attributes ON attributes.id = object.standard_attr_id
      LEFT JOIN ovn_revision_numbers record ON record.resource_uuid = object.id AND record.resource_type = ${revisionType}
      WHERE ${within(sql`object.id`)} AND NOT record.revision_number <=> attributes.revision_number)
    UNION
    (SELECT resource_uuid FROM ovn_revision_numbers
      WHERE standard_attr_id IS NULL AND resource_type = ${revisionType} AND ${within(sql`resource_uuid`)})
    ORDER BY id LIMIT ${limit}`);
  return { ids: rows.map(({ id }) => id), until: last?.id };
}

export async function recordRevisions(tx: Transaction, revisions: readonly Revision[]): Promise<void> {
  if (revisions.length === 0) return;
  const tuples = revisions
    .toSorted((a, b) => a.standard_attr_id - b.standard_attr_id)
    .flatMap(({ id, standard_attr_id, revision_number, types }) =>
      types.map((type) => sql`(${standard_attr_id}, ${id}, ${type}, ${revision_number}, NOW())`),
    );
  // IGNORE skips an object that has been deleted since it was read: its own key is on the way.
  await tx.rows(sql`
    INSERT IGNORE INTO ovn_revision_numbers (standard_attr_id, resource_uuid, resource_type, revision_number, created_at)
    VALUES ${tuples} ON DUPLICATE KEY UPDATE revision_number = VALUES(revision_number), updated_at = NOW()`);
}

export async function forgetRevisions(tx: Transaction, ids: readonly string[]): Promise<void> {
  if (ids.length > 0)
    await tx.rows(sql`DELETE FROM ovn_revision_numbers WHERE resource_uuid IN (${ids}) AND standard_attr_id IS NULL`);
}
