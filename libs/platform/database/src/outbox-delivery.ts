import { Histogram } from 'prom-client';
import { termIsCurrent } from './lease-table.js';
import type { Destination } from './outbox.js';
import type { Session } from './session.js';
import { sql } from './sql.js';

const delay = new Histogram({
  name: 'deuteron_outbox_delay_seconds',
  help: 'Time from a commit until its destination had it. For the destination ovn, that is from commit to Northbound.',
  labelNames: ['destination'],
  buckets: [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 2.5, 10, 60, 600],
});

/**
 * Deletes delivered rows, and measures how long each took. Only the caller whose statement deletes a row counts it, and
 * no two hosts' clocks are compared: `deliveredAt` is on that of `performance.now()`, and the age on MariaDB's.
 */
export async function deleteDelivered(
  session: Session,
  { name }: Destination<unknown>,
  ids: readonly number[],
  deliveredAt: (id: number) => number | undefined,
): Promise<void> {
  if (ids.length === 0) return;
  const now = performance.now();
  const msSince = new Map(ids.map((id) => [id, now - (deliveredAt(id) ?? now)]));
  const deleted = await session.rows<{ id: number; age: number }>(sql`
    DELETE FROM deuteron_outbox WHERE id IN (${ids}) AND ${termIsCurrent()}
    RETURNING id, TIMESTAMPDIFF(MICROSECOND, created_at, NOW(6)) AS age`);
  for (const { id, age } of deleted)
    delay.observe({ destination: name }, Math.max(0, age / 1000 - (msSince.get(id) ?? 0)) / 1000);
}
