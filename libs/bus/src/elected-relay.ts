import { randomInt } from 'node:crypto';
import { OutboxRelay, sql, type OutboxEntry, type Statements } from '@deuteron/platform/database';

/**
 * The relay of a destination that needs order, and so one reader. A lock in Northbound elects the copy, but delivering
 * does not need Northbound: the winner leaves its mark in SQL, and reads on until it finds that of a successor.
 */
export class ElectedRelay<Item> extends OutboxRelay<Item> {
  readonly #mark = randomInt(2 ** 47);
  #term: AbortSignal | undefined;
  #closed = false;

  /** `term` aborts when the lock is lost. */
  lead(term: AbortSignal): void {
    if (this.#closed) return;
    this.#term = term;
    this.start();
    this.wake();
  }

  override wake(released?: readonly number[]): void {
    if (this.#term) super.wake(released);
  }

  /** Stops for good. Call it before giving up the lock, so that the successor does not repeat the batch under way. */
  close(): Promise<void> {
    this.#closed = true;
    return this.stop();
  }

  /** For a delivery that takes long, between its steps. */
  async isStillReader(): Promise<boolean> {
    return !this.#closed && (await this.db.autocommit((session) => this.#isReader(session)));
  }

  protected override async read(session: Statements): Promise<OutboxEntry<Item>[]> {
    const [isReader, entries] = await Promise.all([this.#isReader(session), super.read(session)]);
    if (isReader) return entries;
    if (this.#term?.aborted) {
      this.#term = undefined;
      void this.stop();
    }
    return [];
  }

  async #isReader(session: Statements): Promise<boolean> {
    const name = `reader_of_${this.destination.name}`;
    if (await session.row(sql`SELECT 1 FROM deuteron_guards WHERE name = ${name} AND turn = ${this.#mark}`))
      return true;
    if (this.#term?.aborted !== false) return false;
    await session.execute(sql`
      INSERT INTO deuteron_guards (name, turn) VALUES (${name}, ${this.#mark})
      ON DUPLICATE KEY UPDATE turn = VALUES(turn)`);
    return true;
  }
}
