/**
 * Which segment ids are taken. Neutron keeps a row for every id of its ranges and fills in missing ones when it
 * starts; here an id without a row is free, so a range of millions costs nothing.
 */
import { randomInt } from 'node:crypto';
import { sql, type Sql, type Transaction } from '@deuteron/platform/database';
import type { IdRange, NumberedType } from './segment-ranges.js';

export type IdSpace = Pick<IdRange, 'network_type' | 'physical_network'>;

const TABLES: Readonly<Record<NumberedType, { table: Sql; column: Sql }>> = {
  vlan: { table: sql`ml2_vlan_allocations`, column: sql`vlan_id` },
  geneve: { table: sql`ml2_geneve_allocations`, column: sql`geneve_vni` },
  vxlan: { table: sql`ml2_vxlan_allocations`, column: sql`vxlan_vni` },
};

/** Guesses keep concurrent creates apart, and spare them the search unless the range is nearly full. */
const GUESSES = 3;

function locate({ network_type, physical_network }: IdSpace): { table: Sql; column: Sql; within: Sql } {
  return {
    ...TABLES[network_type],
    within: network_type === 'vlan' ? sql`physical_network = ${physical_network}` : sql`TRUE`,
  };
}

/** False if the id is taken. */
export async function takeId(tx: Transaction, space: IdSpace, id: number): Promise<boolean> {
  const { table, column, within } = locate(space);
  const key = space.network_type === 'vlan' ? [sql`${column} = ${id}`, within] : [sql`${column} = ${id}`];
  const [, taken] = await Promise.all([
    tx.execute(sql`INSERT INTO ${table} SET ${key}, allocated = FALSE ON DUPLICATE KEY UPDATE allocated = allocated`),
    tx.execute(sql`UPDATE ${table} SET allocated = TRUE WHERE ${within} AND ${column} = ${id} AND NOT allocated`),
  ]);
  return taken > 0;
}

export async function releaseId(tx: Transaction, space: IdSpace, id: number): Promise<void> {
  const { table, column, within } = locate(space);
  await tx.execute(sql`UPDATE ${table} SET allocated = FALSE WHERE ${within} AND ${column} = ${id}`);
}

async function lowestFreeId(tx: Transaction, range: IdRange): Promise<number | undefined> {
  const { table, column, within } = locate(range);
  const found = await tx.row<{ candidate: number }>(sql`
    SELECT candidate FROM (
      SELECT ${range.minimum} AS candidate
      UNION ALL SELECT ${column} + 1 FROM ${table} WHERE ${within} AND allocated AND ${column} BETWEEN ${range.minimum} AND ${range.maximum - 1}
    ) candidates
    WHERE NOT EXISTS (SELECT 1 FROM ${table} WHERE ${within} AND allocated AND ${column} = candidate) ORDER BY candidate LIMIT 1`);
  return found?.candidate;
}

export async function takeAnyId(tx: Transaction, range: IdRange): Promise<number | undefined> {
  for (let attempt = 0; ; attempt++) {
    const id = attempt < GUESSES ? randomInt(range.minimum, range.maximum + 1) : await lowestFreeId(tx, range);
    if (id === undefined || (await takeId(tx, range, id))) return id;
  }
}
