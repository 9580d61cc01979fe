import { Unavailable } from '@deuteron/platform/runtime';
import { uncheckedQuery } from '../assembled.js';
import type { Database, Statements } from '../database.js';
import { termIsCurrent } from '../lease-table.js';
import { deleteDelivered } from '../outbox-delivery.js';
import { OutboxRow, type Destination } from '../outbox.js';
import { sql } from '../sql.js';
import type { Transaction } from '../transaction.js';
import type { WaitingItems } from './waiting-items.js';

/** Stores what a relay has done, so that an item is always either in the outbox or set aside until it is delivered. */
export class Progress<Item> {
  readonly #writes: ((tx: Transaction) => Promise<void>)[] = [];

  constructor(
    private readonly db: Database,
    private readonly destination: Destination<Item>,
    private readonly waiting: WaitingItems<Item>,
  ) {}

  get hasWrites(): boolean {
    return this.#writes.length > 0;
  }

  /** A change to what is set aside, for the next `store`. */
  add(write: (tx: Transaction) => Promise<void>): void {
    this.#writes.push(write);
  }

  /**
   * A row that is partly done is rewritten whenever anything else is stored, or a successor would repeat one of its items
   * after a later one. By itself that is not worth a write for each item, unless the relay is `stopping`.
   */
  async store({ stopping = false } = {}): Promise<void> {
    const changed = [...this.waiting.changed].filter(({ held }) => !held);
    const done = changed.filter(({ entries }) => entries.size === 0);
    const writes = [...this.#writes];
    if (done.length + writes.length === 0 && !(stopping && changed.length > 0)) return;
    const partial = changed
      .filter(({ entries }) => entries.size > 0)
      .map((row) => ({ row, items: Array.from(row.entries, ({ item }) => item) }));
    const ids = done.map(({ id }) => id);
    const deleteDone = (session: Statements) => deleteDelivered(session, this.destination, ids, () => undefined);

    if (partial.length + writes.length === 0) await this.db.autocommit(deleteDone);
    else
      await this.db.transaction('relay', async (tx) => {
        if (!(await tx.row(uncheckedQuery(sql`SELECT 1 FROM DUAL WHERE ${termIsCurrent()}`))))
          throw new Unavailable(`The lease of ${this.destination.name}`, 'another copy has taken it');
        await Promise.all([
          deleteDone(tx),
          ...partial.map(({ row, items }) => tx.update(OutboxRow, { id: row.id }, { items: JSON.stringify(items) })),
          ...writes.map((write) => write(tx)),
        ]);
      });

    this.#writes.splice(0, writes.length);
    for (const row of done) this.waiting.forget(row);
    for (const { row, items } of partial) if (row.entries.size === items.length) this.waiting.changed.delete(row);
  }
}
