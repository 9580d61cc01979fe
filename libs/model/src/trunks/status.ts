import { sql, type Sql, type Transaction } from '@deuteron/platform/database';
import { sqlNow } from '../objects/index.js';

export const SUBPORT_OWNER = 'trunk:subport';

export const TRUNK_STATUSES = ['ACTIVE', 'DOWN', 'BUILD', 'DEGRADED', 'ERROR'] as const;
export type TrunkStatus = (typeof TRUNK_STATUSES)[number];

function updateStatus(status: TrunkStatus, trunks: Sql): Sql {
  return sql`
    UPDATE trunks t STRAIGHT_JOIN standardattributes sa ON sa.id = t.standard_attr_id
    SET t.status = ${status}, sa.revision_number = sa.revision_number + 1, sa.updated_at = ${sqlNow()}
    WHERE ${trunks} AND t.status <> ${status}`;
}

export async function setTrunkStatus(tx: Transaction, id: string, status: TrunkStatus): Promise<void> {
  await tx.execute(updateStatus(status, sql`t.id = ${id}`));
}

/** Gives the trunks on these parent ports, if there are any, the status of their parents. */
export async function followParents(
  tx: Transaction,
  portIds: readonly string[],
  status: 'ACTIVE' | 'DOWN',
): Promise<void> {
  if (portIds.length === 0) return;
  await tx.execute(updateStatus(status, sql`t.port_id IN (${portIds})`));
}
