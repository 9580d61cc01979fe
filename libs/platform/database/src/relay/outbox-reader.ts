import { allNamed } from '@deuteron/platform/runtime';
import type { Statements } from '../database.js';
import { termIsCurrent } from '../lease-table.js';
import { OUTBOX_AGE, outboxQueries } from '../outbox.js';
import { precompiled, type SqlList } from '../query-builder.js';
import { sql, type Sql } from '../sql.js';
import type { Row, WaitingItems } from './waiting-items.js';

const PAGE = 200;
const HOLD_CHECK_MS = 500;

const outbox = outboxQueries.selectFrom('deuteron_outbox');
/** Null without a hold, and 0 once it has run out. */
const HELD = sql<number | null>`held_until > NOW(6)`.as('held');

/** Ids are not committed in order, so a relay keeps no high-water mark. */
const unknownRows = precompiled((destination: Sql<string>, known: SqlList<number>, isCurrent: Sql<boolean>) =>
  outbox
    .select(['id', 'items', 'request_id', OUTBOX_AGE.as('age'), HELD])
    .where('destination', '=', destination)
    .where('id', 'not in', known)
    .where(isCurrent)
    .orderBy('id')
    .limit(PAGE),
);

/** Keeps `waiting` up to date with new rows, and with the holds on those that it has. */
export class OutboxReader<Item> {
  #holdsCheckedAt = performance.now();

  constructor(
    private readonly destination: string,
    private readonly waiting: WaitingItems<Item>,
    /** Rows whose committers have lifted their holds, and that have not been read yet. */
    private readonly released: Set<number>,
  ) {}

  /** Resolves to whether there may be more to read. */
  async read(session: Statements): Promise<boolean> {
    const { waiting } = this;
    const known = [0, ...waiting.rows.keys()];
    const rows = waiting.isFull ? [] : await session.rows(unknownRows(this.destination, known, termIsCurrent()));
    const now = performance.now();
    for (const { id, items, request_id, age, held } of rows) {
      const origin = { requestId: request_id ?? undefined, committedAt: now - age / 1000 };
      waiting.add(id, items, !this.released.delete(id) && held !== null, origin);
    }
    if (rows.some(({ held }) => held === 0) || now - this.#holdsCheckedAt > HOLD_CHECK_MS) {
      this.#holdsCheckedAt = now;
      const held = [...waiting.rows.values()].filter((row) => row.held);
      const lapsed = await this.#checkHolds(session, held);
      if (lapsed.length > 0) await this.#liftHolds(session, lapsed);
    }
    return rows.length === PAGE;
  }

  /** A committer may withdraw a row that it holds. Resolves to the rows whose holds have run out. */
  async #checkHolds(session: Statements, rows: readonly Row<Item>[]): Promise<Row<Item>[]> {
    if (rows.length === 0) return [];
    const found = await session.rows(outbox.select(['id', HELD]).where('id', 'in', idsOf(rows)));
    const holds = new Map(found.map(({ id, held }) => [id, held]));
    for (const row of rows) {
      if (!holds.has(row.id)) this.waiting.forget(row);
      if (holds.get(row.id) === null) row.held = false;
    }
    return rows.filter(({ id }) => holds.get(id) === 0);
  }

  /** A committer that is late may be withdrawing its row right now. Changing the row first settles who has it. */
  async #liftHolds(session: Statements, rows: readonly Row<Item>[]): Promise<void> {
    const unlocked = outbox.select('id').where('id', 'in', idsOf(rows));
    const ids = idsOf(await session.rows(unlocked.modifyEnd(sql`FOR UPDATE SKIP LOCKED`)));
    await allNamed({
      lifted: session.execute(sql`UPDATE deuteron_outbox SET held_until = NULL WHERE id IN (${ids})`),
      checked: this.#checkHolds(session, rows),
    });
  }
}

function idsOf(rows: readonly { id: number }[]): number[] {
  return rows.map(({ id }) => id);
}
