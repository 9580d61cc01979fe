import { FairSemaphore, type Release } from '@deuteron/platform/runtime';

/** This many transactions may always wait for a row in the server, so that it does not stand idle between two holders. */
const ALWAYS_ADMITTED = 2;
/** The transactions that a row's queue lets run at once. */
const QUEUE_WIDTH = 4;

/** Ends an attempt before it asks for a row that too many others are waiting for. */
export class RowIsCrowded extends Error {
  constructor(readonly row: string) {
    super(`too many transactions are waiting for ${row}`);
  }
}

/**
 * Keeps the transactions that wait for a row from filling the pool. Only so many may wait in the server behind others.
 * A further one is rolled back, and waits in a queue for that row with no connection and no locks.
 */
export class RowQueues {
  /** For each row, the transactions that have asked the server for it and have had no answer yet. */
  readonly #asking = new Map<string, number>();
  readonly #queues = new Map<string, FairSemaphore>();
  #behindOthers = 0;

  constructor(private readonly maxBehindOthers: number) {}

  /** Counts a transaction as asking for `rows`, or throws `RowIsCrowded` for one that it has not queued for. */
  ask(rows: readonly string[], queuedFor: ReadonlySet<string>): Release {
    const crowded = rows.find((row) => !queuedFor.has(row) && this.#isCrowded(row));
    if (crowded !== undefined) throw new RowIsCrowded(crowded);
    const behind = Number(rows.some((row) => this.#asking.has(row)));
    const count = (step: number): void => {
      this.#behindOthers += behind * step;
      for (const row of rows) {
        const asking = (this.#asking.get(row) ?? 0) + step;
        if (asking === 0) this.#asking.delete(row);
        else this.#asking.set(row, asking);
      }
    };
    count(1);
    return () => count(-1);
  }

  /** Resolves to nothing if the turn does not come in time. Queue for several rows in sorted order, to avoid deadlock. */
  async queueFor(row: string, waitMs: number): Promise<Release | undefined> {
    const queue = this.#queues.get(row) ?? new FairSemaphore({ size: QUEUE_WIDTH });
    this.#queues.set(row, queue);
    const release = await queue.acquire(waitMs);
    if (!release) return undefined;
    return () => {
      release();
      if (queue.idle) this.#queues.delete(row);
    };
  }

  #isCrowded(row: string): boolean {
    if ((this.#asking.get(row) ?? 0) < ALWAYS_ADMITTED) return false;
    return this.#behindOthers >= this.maxBehindOthers || this.#queues.get(row)?.hasWaiters === true;
  }
}

/** One transaction's waits for rows, over all of its attempts. */
export class RowWaits {
  /** The rows that were crowded in an earlier attempt. */
  readonly queuedFor = new Set<string>();
  #pending = 0;

  constructor(private readonly queues: RowQueues) {}

  get waiting(): boolean {
    return this.#pending > 0;
  }

  /** `send` issues the statements that lock `rows`. It is called at once, unless one of them is crowded. */
  during<T>(rows: readonly string[], send: () => Promise<T>): Promise<T> {
    const release = this.queues.ask(rows, this.queuedFor);
    this.#pending++;
    return Promise.try(send).finally(() => {
      this.#pending--;
      release();
    });
  }
}
