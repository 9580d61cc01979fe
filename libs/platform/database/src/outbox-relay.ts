import { Task } from '@deuteron/platform/runtime';
import type { Database } from './database.js';
import { termIsCurrent } from './lease-table.js';
import { deleteDelivered } from './outbox-delivery.js';
import { OUTBOX_AGE, outboxQueries, type Destination } from './outbox.js';
import { precompiled } from './query-builder.js';
import type { Session } from './session.js';
import { sql, type Sql } from './sql.js';

export * from './relay/index.js';

export interface OutboxEntry<Item> {
  readonly id: number;
  readonly items: Item[];
  readonly requestId: string | null;
  readonly ageMs: number;
  readonly hold: 'none' | 'running' | 'lapsed';
}

const oldestRows = precompiled((destination: Sql<string>, isCurrent: Sql<boolean>, limit: Sql<number>) =>
  outboxQueries
    .selectFrom('deuteron_outbox')
    .select(['id', 'items', 'request_id', OUTBOX_AGE.as('age'), sql<number | null>`held_until > NOW(6)`.as('held')])
    .where('destination', '=', destination)
    .where(isCurrent)
    .orderBy('id')
    .limit(limit),
);

/** The oldest rows for a destination. Ids are not committed in order, so a relay keeps no high-water mark. */
export async function readOutbox<Item>(
  session: Session,
  destination: Destination<Item>,
  limit: number,
): Promise<OutboxEntry<Item>[]> {
  const rows = await session.rows(oldestRows(destination.name, termIsCurrent(), limit));
  return rows.map(({ id, items, request_id, age, held }) => ({
    id,
    items: JSON.parse(items) as Item[],
    requestId: request_id,
    ageMs: age / 1000,
    hold: held === null ? 'none' : held ? 'running' : 'lapsed',
  }));
}

const BATCH = 200;
const POLL_MS = 1000;
/** A standby remembers the latest releases, so that it need not wait for those holds to lapse when it takes over. */
const REMEMBERED_RELEASES = 10_000;

/**
 * Hands a destination's rows to `deliver` in id order, at least once, and deletes exactly those. When `deliver`
 * rejects they are offered again. A held row keeps those behind it waiting, so that order is never traded for speed.
 */
export class OutboxRelay<Item> {
  readonly #task: Task;
  readonly #released = new Set<number>();

  constructor(
    private readonly db: Database,
    private readonly destination: Destination<Item>,
    private readonly deliver: (entries: OutboxEntry<Item>[], stopping: AbortSignal) => Promise<void>,
    /** For a destination that also gets rows by a quicker way: when that way delivered a row, if it has. */
    private readonly deliveredAt: (id: number) => number | undefined = () => undefined,
  ) {
    this.#task = new Task(`relay ${destination.name}`, (stopping) => this.#relay(stopping), { everyMs: POLL_MS });
  }

  start(): void {
    this.#task.start();
  }

  /** Hurries the relay, and lifts the hold on the rows named. */
  wake(released: readonly number[] = []): void {
    for (const id of released) this.#released.add(id);
    const surplus = Math.max(0, this.#released.size - REMEMBERED_RELEASES);
    for (const id of this.#released.values().take(surplus)) this.#released.delete(id);
    this.#task.wake();
  }

  stop(): Promise<void> {
    return this.#task.stop();
  }

  async #relay(stopping: AbortSignal): Promise<void> {
    const releasedBefore = [...this.#released];
    const waiting = await this.db.autocommit((session) => readOutbox(session, this.destination, BATCH));
    const isHeld = ({ id, hold }: OutboxEntry<Item>) => hold !== 'none' && !this.#released.has(id);
    const firstHeld = waiting.findIndex(isHeld);
    const ready = firstHeld < 0 ? waiting : waiting.slice(0, firstHeld);
    if (ready.length > 0) {
      await this.deliver(ready, stopping);
      const ids = ready.map(({ id }) => id);
      await this.db.autocommit((session) => deleteDelivered(session, this.destination, ids, this.deliveredAt));
    }
    await this.#liftHolds(waiting.filter((entry) => isHeld(entry) && entry.hold === 'lapsed').map(({ id }) => id));
    if (ready.length === BATCH) this.#task.wake();
    else if (firstHeld < 0) for (const id of releasedBefore) this.#released.delete(id);
  }

  /** A committer that is late may be withdrawing its row right now. Changing the row first settles who has it. */
  async #liftHolds(ids: readonly number[]): Promise<void> {
    if (ids.length === 0) return;
    await this.db.autocommit((session) =>
      session.execute(sql`UPDATE deuteron_outbox SET held_until = NULL WHERE id IN (${ids})`),
    );
    this.#task.wake();
  }
}
