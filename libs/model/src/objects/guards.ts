/** Ways to make transactions take turns that hold on Galera, which knows nothing of another node's row locks. */
import { randomUUID } from 'node:crypto';
import { nameOf, sql, type Entity, type Transaction } from '@deuteron/platform/database';
import type { ObjectRow } from './lifecycle.js';

/**
 * Makes the transactions that name the same guard take turns, on every Galera node. For a rule that has no object to
 * revise, such as "one default external network": take the guard, and then read.
 */
export async function takeGuard(tx: Transaction, name: string): Promise<void> {
  await tx.execute(
    sql`INSERT INTO deuteron_guards (name, turn) VALUES (${name}, 0) ON DUPLICATE KEY UPDATE turn = turn + 1`,
  );
}

/** Waits for the objects' other writers, as `reviseObjects` does, but leaves their revisions as they are. */
export async function lockObjects(tx: Transaction, entity: Entity<ObjectRow>, ids: readonly string[]): Promise<void> {
  // Galera replicates only rows that change, so each is changed and changed back.
  const step = (by: number): Promise<number> =>
    tx.execute(sql`
      UPDATE ${nameOf(entity)} t STRAIGHT_JOIN standardattributes sa ON sa.id = t.standard_attr_id
      SET sa.revision_number = sa.revision_number + ${by} WHERE t.id IN (${ids})`);
  await Promise.all([step(1), step(-1)]);
}

/**
 * Waits for the transactions that are adding a reference to an object, and keeps others from it until the commit. They
 * hold only a shared lock on its row, by a foreign key or by `LOCK IN SHARE MODE`, so they do not wait for each other.
 *
 * Galera lets a new reference on one node and an update of the row on another both commit. They conflict only if the
 * row's key changes, so it is changed and changed back.
 */
export async function holdOffReferences(tx: Transaction, entity: Entity<{ id: string }>, id: string): Promise<void> {
  if (!tx.firstTime(`no references:${id}`)) return;
  const unchecked = sql`SET STATEMENT foreign_key_checks = 0 FOR UPDATE ${nameOf(entity)}`;
  const aside = `~${randomUUID().slice(1)}`;
  await Promise.all([
    tx.rows(sql`SELECT @id := id FROM ${nameOf(entity)} WHERE id = ${id} FOR UPDATE`),
    tx.execute(sql`${unchecked} SET id = ${aside} WHERE id = ${id}`),
    tx.execute(sql`${unchecked} SET id = @id WHERE id = ${aside}`),
  ]);
}
