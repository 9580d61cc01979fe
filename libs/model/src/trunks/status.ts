import { sql, type Transaction } from '@deuteron/platform/database';
import { sqlNow } from '../objects/index.js';

/** Gives the trunks on these parent ports, if there are any, the status of their parents. */
export async function followParents(
  tx: Transaction,
  portIds: readonly string[],
  status: 'ACTIVE' | 'DOWN',
): Promise<void> {
  if (portIds.length === 0) return;
  await tx.execute(sql`
    UPDATE trunks t STRAIGHT_JOIN standardattributes sa ON sa.id = t.standard_attr_id
    SET t.status = ${status}, sa.revision_number = sa.revision_number + 1, sa.updated_at = ${sqlNow()}
    WHERE t.port_id IN (${portIds}) AND t.status <> ${status}`);
}
