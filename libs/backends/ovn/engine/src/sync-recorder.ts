import { OVN } from '@deuteron/bus';
import { deleteDelivered, type Database } from '@deuteron/platform/database';
import { createLogger, Debouncer, Task } from '@deuteron/platform/runtime';
import type { Revision } from './kind.js';
import { forgetRevisions, recordRevisions } from './revisions.js';

const log = createLogger('translator');

const MAX_PER_COMMIT = 500;

/**
 * Tells SQL what has reached Northbound, after the callers have been answered. A lost entry is harmless: its outbox
 * row or stale revision causes the key to be translated again.
 */
export class SyncRecorder {
  /** By object id; `null` for an object that is gone. */
  readonly #revisions = new Map<string, Revision | null>();
  /** With the time at which each row's keys were in Northbound. */
  readonly #outboxIds = new Map<number, number>();
  readonly #task = new Task('record translated keys', () => this.flush());
  /** Many requests share one commit, which would otherwise double the flushes to disk. */
  readonly #debouncer = new Debouncer(() => this.#task.wake());
  #lastFlush: Promise<unknown> = Promise.resolve();

  constructor(private readonly db: Database) {}

  start(): void {
    this.#task.start();
  }

  async stop(): Promise<void> {
    await this.#task.stop();
    await this.flush().catch((err: unknown) =>
      log.warn({ err }, 'Some translated keys were not recorded, and will be translated again'),
    );
    this.#revisions.clear();
    this.#outboxIds.clear();
  }

  record(id: string, revision: Revision | null): void {
    this.#revisions.set(id, revision);
    this.#debouncer.schedule();
  }

  delivered(outboxIds: readonly number[]): void {
    for (const id of outboxIds) this.#outboxIds.set(id, performance.now());
    this.#debouncer.schedule();
  }

  deliveredAt(outboxId: number): number | undefined {
    return this.#outboxIds.get(outboxId);
  }

  /** Stores all that has been recorded so far. Flushes run one at a time, so that an older revision is never stored last. */
  flush(): Promise<void> {
    const flushed = this.#lastFlush.then(() => this.#store());
    this.#lastFlush = Promise.allSettled([flushed]);
    return flushed;
  }

  async #store(): Promise<void> {
    for (let more = this.#revisions.size + this.#outboxIds.size > 0; more;) {
      const entries = this.#revisions.entries().take(MAX_PER_COMMIT).toArray();
      more = entries.length < this.#revisions.size;
      // An outbox row is deleted only once the revisions of its keys are stored.
      const outboxIds = more ? [] : [...this.#outboxIds.keys()];
      await this.db.transaction('record_translated_keys', (tx) =>
        Promise.all([
          deleteDelivered(tx, OVN, outboxIds, (id) => this.deliveredAt(id)),
          recordRevisions(
            tx,
            entries.flatMap(([, revision]) => revision ?? []),
          ),
          forgetRevisions(
            tx,
            entries.flatMap(([id, revision]) => (revision ? [] : [id])),
          ),
        ]),
      );
      for (const [id, revision] of entries) if (this.#revisions.get(id) === revision) this.#revisions.delete(id);
      for (const id of outboxIds) this.#outboxIds.delete(id);
    }
  }
}
