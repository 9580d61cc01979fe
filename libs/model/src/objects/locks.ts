import { randomUUID } from 'node:crypto';
import {
  Lock,
  nameOf,
  sql,
  tableOf,
  updateIgnoringForeignKeys,
  type Entity,
  type Sql,
} from '@deuteron/platform/database';
import { noteChange, sqlNow, type ObjectRow } from './revisions.js';

function updateAttributes(entity: Entity<ObjectRow>, ids: readonly string[], assignments: Sql): Sql {
  return sql`
    UPDATE ${nameOf(entity)} t STRAIGHT_JOIN standardattributes sa ON sa.id = t.standard_attr_id
    SET ${assignments} WHERE t.id IN (${ids})`;
}

/** Names the rows of a lock. Revisions are in `standardattributes`, so they are not the rows that references lock. */
function rowsOf(part: 'revision' | 'row', entity: Entity<unknown>, ids: readonly string[]): string[] {
  return ids.map((id) => `${part}:${tableOf(entity).name}:${id}`);
}

/**
 * Every lock that `Transaction.lock` takes. Each lasts until the commit. Galera knows nothing of another node's row
 * locks and replicates only rows that change, so each exclusive lock changes a row.
 */
export const Locks = {
  /** For objects that the transaction changes: also raises their revisions, once, and tells the backends. */
  revise: (entity: Entity<ObjectRow>, ids: readonly string[]) =>
    new Lock(
      (tx) => {
        const fresh = noteChange(tx, entity, ids);
        const raise = sql`sa.revision_number = sa.revision_number + 1, sa.updated_at = ${sqlNow()}`;
        return fresh.length === 0 ? [] : [updateAttributes(entity, fresh, raise)];
      },
      rowsOf('revision', entity, ids),
    ),

  /** Waits for the objects' other writers as `revise` does, but leaves their revisions as they are. */
  exclusive: (entity: Entity<ObjectRow>, ids: readonly string[]) =>
    new Lock(
      () =>
        (ids.length === 0 ? [] : [1, -1]).map((step) =>
          updateAttributes(entity, ids, sql`sa.revision_number = sa.revision_number + ${step}`),
        ),
      rowsOf('revision', entity, ids),
    ),

  /** For objects that new rows will refer to. Such transactions wait for `noNewReferences`, but not for each other. */
  reference: (entity: Entity<{ id: string }>, ids: readonly string[]) =>
    new Lock(
      (tx) => {
        const fresh = ids.filter((id) => tx.firstTime(`reference:${tableOf(entity).name}:${id}`));
        // Reading every column locks the row itself, and not just an entry of an index that covers the id.
        return fresh.length === 0
          ? []
          : [sql`SELECT * FROM ${nameOf(entity)} WHERE id IN (${fresh}) LOCK IN SHARE MODE`];
      },
      rowsOf('row', entity, ids),
    ),

  /**
   * Waits for the transactions that are adding a reference to an object, by a foreign key or under `reference`, and
   * keeps others from it. Galera lets a new reference on one node and an update of the row on another both commit. They
   * conflict only if the row's key changes, so it is changed and changed back.
   */
  noNewReferences: (entity: Entity<{ id: string }>, id: string) =>
    new Lock(
      (tx) => {
        if (!tx.firstTime(`no references:${id}`)) return [];
        const unchecked = updateIgnoringForeignKeys(nameOf(entity));
        const aside = `~${randomUUID().slice(1)}`;
        return [
          sql`SELECT @id := id FROM ${nameOf(entity)} WHERE id = ${id} FOR UPDATE`,
          sql`${unchecked} SET id = ${aside} WHERE id = ${id}`,
          sql`${unchecked} SET id = @id WHERE id = ${aside}`,
        ];
      },
      rowsOf('row', entity, [id]),
    ),

  /** The same for many objects, in two statements. Each id must be the UUID of a row that was read under a lock. */
  noNewReferencesToAll: (entity: Entity<{ id: string }>, ids: readonly string[]) =>
    new Lock(
      () =>
        [ids, ids.map((id) => sql`REVERSE(${id})`)].map(
          (keys) => sql`${updateIgnoringForeignKeys(nameOf(entity))} SET id = REVERSE(id) WHERE id IN (${keys})`,
        ),
      rowsOf('row', entity, ids),
    ),

  /** For taking a subnet from a pool, which does not change the pool's revision. Neutron changes `hash` for this too. */
  subnetPool: (id: string) =>
    new Lock(() => [sql`UPDATE subnetpools SET hash = ${randomUUID()} WHERE id = ${id}`], [`row:subnetpools:${id}`]),

  /**
   * An address scope has no revision, so this changes its `shared` column. Neither Neutron nor Deuteron reads that
   * column, since RBAC entries have replaced it.
   */
  addressScope: (id: string) =>
    new Lock(() => [sql`UPDATE address_scopes SET shared = NOT shared WHERE id = ${id}`], [`row:address_scopes:${id}`]),

  /** For a rule that has no object to lock, such as "one default external network". */
  named: (name: string) =>
    new Lock(
      () => [sql`INSERT INTO deuteron_guards (name, turn) VALUES (${name}, 0) ON DUPLICATE KEY UPDATE turn = turn + 1`],
      [`guard:${name}`],
    ),
};
