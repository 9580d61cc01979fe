import { Histogram } from 'prom-client';
import type { Statements } from './database.js';
import { termIsCurrent } from './lease-table.js';
import { OUTBOX_AGE, outboxQueries, OutboxRow, type Destination } from './outbox.js';
import { precompiled } from './query-builder.js';
import type { Session } from './session.js';
import { sql, type Sql } from './sql.js';

const delay = new Histogram({
  name: 'deuteron_outbox_delay_seconds',
  help: 'Time from a commit until its destination had it. For the destination ovn, that is from commit to Northbound.',
  labelNames: ['destination'],
  buckets: [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 2.5, 10, 60, 600],
});

const ID_AND_AGE = sql<{ id: number; age: number }>`id, ${OUTBOX_AGE} AS age`;

/**
 * Deletes delivered rows, and measures how long each took. Only the caller whose statement deletes a row counts it, and
 * no two hosts' clocks are compared: `deliveredAt` is on that of `performance.now()`, and the age on the database's.
 */
export async function deleteDelivered(
  session: Statements,
  { name }: Destination<unknown>,
  ids: readonly number[],
  deliveredAt: (id: number) => number | undefined,
): Promise<void> {
  if (ids.length === 0) return;
  const now = performance.now();
  const msSince = new Map(ids.map((id) => [id, now - (deliveredAt(id) ?? now)]));
  const deleted = await session.deleteSelecting(OutboxRow, sql`id IN (${ids}) AND ${termIsCurrent()}`, ID_AND_AGE);
  for (const { id, age } of deleted)
    delay.observe({ destination: name }, Math.max(0, age / 1000 - (msSince.get(id) ?? 0)) / 1000);
}

const oldestRows = precompiled((destination: Sql<string>, limit: Sql<number>) =>
  outboxQueries
    .selectFrom('deuteron_outbox')
    .select(['id', 'items'])
    .where('destination', '=', destination)
    .orderBy('id')
    .limit(limit),
);

/** The oldest rows for a destination. Ids are not committed in order, so a reader keeps no high-water mark. */
export async function readOutbox<Item>(
  session: Session,
  { name }: Destination<Item>,
  limit: number,
): Promise<{ id: number; items: Item[] }[]> {
  const rows = await session.rows(oldestRows(name, limit));
  return rows.map(({ id, items }) => ({ id, items: JSON.parse(items) as Item[] }));
}
