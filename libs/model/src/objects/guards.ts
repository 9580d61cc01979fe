import { sql, type Transaction } from '@deuteron/platform/database';

/**
 * Makes the transactions that name the same guard take turns, on every Galera node. For a rule that has no object to
 * revise, such as "one default external network": take the guard, and then read.
 */
export async function takeGuard(tx: Transaction, name: string): Promise<void> {
  await tx.execute(
    sql`INSERT INTO deuteron_guards (name, turn) VALUES (${name}, 0) ON DUPLICATE KEY UPDATE turn = turn + 1`,
  );
}
