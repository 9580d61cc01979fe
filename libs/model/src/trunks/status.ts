import { sql, type Transaction } from '@deuteron/platform/database';
import { sqlNow } from '../objects/index.js';

/** Has the trunks on these parent ports, if they have any, follow them to a status. */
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
