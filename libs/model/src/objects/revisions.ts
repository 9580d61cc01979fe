import { tableOf, type Entity, type Transaction } from '@deuteron/platform/database';
import { kindOfEntity, recordChange } from './changes.js';

/** A row with standard attributes: a description, a revision, timestamps and tags. */
export interface ObjectRow {
  id: string;
  standard_attr_id: number;
}

/** Records the objects as changed by this transaction, and returns those that were not yet. */
export function noteChange(tx: Transaction, entity: Entity<ObjectRow>, ids: readonly string[]): string[] {
  const { name } = tableOf(entity);
  const kind = kindOfEntity(entity);
  if (kind !== undefined) recordChange(tx, kind, ids);
  return ids.filter((id) => tx.firstTime(`${name}:${id}`));
}

/** The present moment as a `datetime` column holds it. */
export function sqlNow(): string {
  return new Date().toISOString().slice(0, 19).replace('T', ' ');
}
