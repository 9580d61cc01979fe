/**
 * Which segment ids are taken. Neutron keeps a row for every id of its ranges and fills in missing ones when it
 * starts; here an id without a row is free, so a range of millions costs nothing.
 */
import { randomInt } from 'node:crypto';
import { locateIds, selectFrom, selectNoFrom, type IdRange, type IdSpace } from '@deuteron/model';
import { sql, type Transaction } from '@deuteron/platform/database';
import { allNamed } from '@deuteron/platform/runtime';

const FIRST_WINDOW = 128;
const GUESSES_PER_WINDOW = 8;

/** False if the id is taken. */
export async function takeId(tx: Transaction, space: IdSpace, id: number): Promise<boolean> {
  const { table, column, within } = locateIds(space);
  const isVlan = space.network_type === 'vlan';
  const columns = isVlan ? [column, sql`physical_network`] : [column];
  const key = isVlan ? [id, space.physical_network] : [id];
  // The insert is sent first, and makes sure that the update has a row to change.
  const { taken } = await allNamed({
    inserted: tx.execute(sql`
      INSERT INTO ${table} (${columns}, allocated) VALUES (${key}, FALSE) ON DUPLICATE KEY UPDATE allocated = allocated`),
    taken: tx.execute(
      sql`UPDATE ${table} SET allocated = TRUE WHERE ${within} AND ${column} = ${id} AND NOT allocated`,
    ),
  });
  return taken > 0;
}

export async function releaseId(tx: Transaction, space: IdSpace, id: number): Promise<void> {
  const { table, column, within } = locateIds(space);
  await tx.execute(sql`UPDATE ${table} SET allocated = FALSE WHERE ${within} AND ${column} = ${id}`);
}

function takenIds(space: IdSpace) {
  const { table, within } = locateIds(space);
  // Comparing `allocated` with a value would let the server prefer that column's index to the primary key.
  return selectFrom(table.as('ids'))
    .where(within)
    .where((eb) => eb.ref('allocated'));
}

async function lowestFreeId(tx: Transaction, range: IdRange): Promise<number | undefined> {
  const { column } = locateIds(range);
  const successors = takenIds(range)
    .select(sql<number>`${column} + 1`.as('candidate'))
    .where((eb) => eb.between(column, range.minimum, range.maximum - 1));
  const candidates = selectNoFrom((eb) => eb.val(range.minimum).as('candidate')).unionAll(successors);
  const found = await tx.row(
    selectFrom(candidates.as('candidates'))
      .select('candidate')
      .where((eb) => eb.not(eb.exists(takenIds(range).select('allocated').where(column, '=', eb.ref('candidate')))))
      .orderBy('candidate')
      .limit(1),
  );
  return found?.candidate;
}

/** Random ids from ever wider windows at the start of the range: they are low, as in Neutron, and concurrent creates rarely pick the same. */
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
  const { column } = locateIds(range);
  const candidates = guesses(range);
  const taken = await tx.rows(takenIds(range).select(column.as('id')).where(column, 'in', candidates));
  return candidates.find((candidate) => !taken.some(({ id }) => id === candidate)) ?? lowestFreeId(tx, range);
}

export async function takeAnyId(tx: Transaction, range: IdRange): Promise<number | undefined> {
  for (;;) {
    const id = await freeId(tx, range);
    if (id === undefined || (await takeId(tx, range, id))) return id;
  }
}
