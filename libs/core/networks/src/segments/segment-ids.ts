/**
 * Which segment ids are taken. Neutron keeps a row for every id of its ranges and fills in missing ones when it
 * starts; here an id without a row is free, so a range of millions costs nothing.
 */
import { randomInt } from 'node:crypto';
import { locateIds, type IdRange, type IdSpace } from '@deuteron/model';
import { sql, type Transaction } from '@deuteron/platform/database';

const FIRST_WINDOW = 128;
const GUESSES_PER_WINDOW = 8;

/** False if the id is taken. */
export async function takeId(tx: Transaction, space: IdSpace, id: number): Promise<boolean> {
  const { table, column, within } = locateIds(space);
  const key = [sql`${column} = ${id}`];
  if (space.network_type === 'vlan') key.push(sql`physical_network = ${space.physical_network}`);
  const [, taken] = await Promise.all([
    tx.execute(sql`INSERT INTO ${table} SET ${key}, allocated = FALSE ON DUPLICATE KEY UPDATE allocated = allocated`),
    tx.execute(sql`UPDATE ${table} SET allocated = TRUE WHERE ${within} AND ${column} = ${id} AND NOT allocated`),
  ]);
  return taken > 0;
}

export async function releaseId(tx: Transaction, space: IdSpace, id: number): Promise<void> {
  const { table, column, within } = locateIds(space);
  await tx.execute(sql`UPDATE ${table} SET allocated = FALSE WHERE ${within} AND ${column} = ${id}`);
}

async function lowestFreeId(tx: Transaction, range: IdRange): Promise<number | undefined> {
  const { table, column, within } = locateIds(range);
  const found = await tx.row<{ candidate: number }>(sql`
    SELECT candidate FROM (
      SELECT ${range.minimum} AS candidate
      UNION ALL SELECT ${column} + 1 FROM ${table} WHERE ${within} AND allocated AND ${column} BETWEEN ${range.minimum} AND ${range.maximum - 1}
    ) candidates
    WHERE NOT EXISTS (SELECT 1 FROM ${table} WHERE ${within} AND allocated AND ${column} = candidate) ORDER BY candidate LIMIT 1`);
  return found?.candidate;
}

/** Random ids from ever wider windows at the start of the range: low, as in Neutron, and apart from concurrent creates. */
function guesses({ minimum, maximum }: IdRange): number[] {
  const size = maximum - minimum + 1;
  const ids: number[] = [];
  for (let window = FIRST_WINDOW; ; window *= 2) {
    ids.push(...Array.from({ length: GUESSES_PER_WINDOW }, () => minimum + randomInt(Math.min(window, size))));
    if (window >= size) return ids;
  }
}

/** Searches the range only when it is so full that every guess is taken. */
async function freeId(tx: Transaction, range: IdRange): Promise<number | undefined> {
  const { table, column, within } = locateIds(range);
  const candidates = guesses(range);
  const taken = await tx.rows<{ id: number }>(sql`
    SELECT ${column} AS id FROM ${table} WHERE ${within} AND allocated AND ${column} IN (${candidates})`);
  return candidates.find((candidate) => !taken.some(({ id }) => id === candidate)) ?? lowestFreeId(tx, range);
}

export async function takeAnyId(tx: Transaction, range: IdRange): Promise<number | undefined> {
  for (;;) {
    const id = await freeId(tx, range);
    if (id === undefined || (await takeId(tx, range, id))) return id;
  }
}
