import { vitals } from '@deuteron/platform/runtime';
import { addWork, type Cause, type Key, type Work } from './keys.js';
import { waitingKeys } from './metrics.js';

/** By key, why it could not be written. */
export type Failures = ReadonlyMap<Key, string>;

/** A caller that waits for its keys, which may be spread over several batches. */
interface Caller extends PromiseWithResolvers<Failures> {
  readonly failures: Map<Key, string>;
  left: number;
}

interface Job {
  run(): Promise<void>;
  reject(error: Error): void;
}

export const BATCH_KEYS = 250;
/** While requests are coming in, background work goes in batches this small, since the next request must wait for one. */
const SLICE_KEYS = 25;
const QUIET_AFTER_MS = 1000;
/** Under constant load, background work still gets a turn this often. */
const BACKGROUND_TURN_MS = 50;

/**
 * Gives the writer one thing to do at a time. Keys that wait together form one batch, and a key that arrives while its
 * batch is under way waits for the next, so that it is always read after it arrived.
 */
export class WorkQueue {
  readonly #urgent = new Map<Key, Cause>();
  readonly #background = new Map<Key, Cause>();
  readonly #callers = new Map<Key, Caller[]>();
  readonly #jobs: Job[] = [];
  /** While the queue is closed, the error that callers get. */
  #closed: Error | undefined;
  #running: Promise<void> | undefined;
  #lastBackgroundTurn = 0;
  #lastRequest = -Infinity;

  constructor(
    private readonly write: (work: Work) => Promise<Failures>,
    closed?: Error,
  ) {
    this.#closed = closed;
  }

  readonly name = 'queued keys';

  get busy(): boolean {
    return this.#running !== undefined;
  }

  get isOpen(): boolean {
    return !this.#closed;
  }

  open(): void {
    this.#closed = undefined;
    vitals.workers.add(this);
    this.#schedule();
  }

  /** Rejects the callers and waits for the batch under way. Keys stay queued for when it opens again. */
  async close(reason: Error): Promise<void> {
    this.#closed = reason;
    for (const waiter of [...this.#jobs.splice(0), ...[...this.#callers.values()].flat()]) waiter.reject(reason);
    this.#callers.clear();
    await this.#running;
  }

  submit(work: Work): Promise<Failures> {
    if (this.#closed) return Promise.reject(this.#closed);
    const caller: Caller = { ...Promise.withResolvers<Failures>(), failures: new Map(), left: work.size };
    this.#lastRequest = performance.now();
    if (work.size === 0) caller.resolve(caller.failures);
    for (const [key, cause] of work) {
      addWork(this.#urgent, key, cause);
      this.#callers.set(key, [...(this.#callers.get(key) ?? []), caller]);
    }
    this.#schedule();
    return caller.promise;
  }

  /** For a key that nobody waits for. */
  add(key: Key, cause: Cause): void {
    addWork(this.#background, key, cause);
    this.#schedule();
  }

  /** Runs a job between batches, after the keys that requests wait for. */
  inBackground<T>(job: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.#closed) {
        reject(this.#closed);
        return;
      }
      this.#jobs.push({ run: () => job().then(resolve, reject), reject });
      this.#schedule();
    });
  }

  /** Runs `job` in the background on a slice of the keys at a time, so that requests do not wait long. */
  async inSlices<T>(keys: readonly Key[], job: (slice: readonly Key[]) => Promise<T>): Promise<T[]> {
    const left = [...keys];
    const results: T[] = [];
    while (left.length > 0) results.push(await this.inBackground(() => job(left.splice(0, this.#backgroundKeys))));
    return results;
  }

  /**
   * While requests are coming in, drops the slices that `isDone` finds nothing to do for. It runs beside the batches, so
   * that no request waits for it, and must only read.
   */
  async dropUnchanged(keys: readonly Key[], isDone: (slice: readonly Key[]) => Promise<boolean>): Promise<Key[]> {
    const left = [...keys];
    const kept: Key[] = [];
    while (left.length > 0 && this.isOpen && this.#isBusy) {
      const slice = left.splice(0, SLICE_KEYS);
      if (!(await isDone(slice))) kept.push(...slice);
    }
    return [...kept, ...left];
  }

  get #isBusy(): boolean {
    return performance.now() - this.#lastRequest < QUIET_AFTER_MS;
  }

  get #backgroundKeys(): number {
    return this.#isBusy ? SLICE_KEYS : BATCH_KEYS;
  }

  #schedule(): void {
    if (!this.#closed) this.#running ??= this.#drain();
  }

  async #drain(): Promise<void> {
    // Requests that came in with the same packet, or the rest of one update of the replica, join the first batch.
    await new Promise(setImmediate);
    for (let turn; !this.#closed && (turn = this.#nextTurn());) await turn;
    this.#running = undefined;
  }

  #nextTurn(): Promise<void> | undefined {
    waitingKeys.set(this.#urgent.size + this.#background.size);
    const backgroundWaits = this.#background.size + this.#jobs.length > 0;
    const overdue = backgroundWaits && performance.now() - this.#lastBackgroundTurn > BACKGROUND_TURN_MS;
    if (this.#urgent.size > 0 && !overdue) return this.#serve(take(this.#urgent, BATCH_KEYS));
    return backgroundWaits ? this.#backgroundTurn() : undefined;
  }

  async #backgroundTurn(): Promise<void> {
    // No caller waits for these keys, and the writer retries those that fail.
    if (this.#background.size > 0) await Promise.allSettled([this.write(take(this.#background, this.#backgroundKeys))]);
    await this.#jobs.shift()?.run();
    this.#lastBackgroundTurn = performance.now();
  }

  async #serve(work: Work): Promise<void> {
    const waiting = Array.from(work.keys()).flatMap((key) =>
      (this.#callers.get(key) ?? []).map((caller) => ({ key, caller })),
    );
    for (const key of work.keys()) this.#callers.delete(key);
    try {
      const failures = await this.write(work);
      for (const { key, caller } of waiting) {
        const reason = failures.get(key);
        if (reason !== undefined) caller.failures.set(key, reason);
        if (--caller.left === 0) caller.resolve(caller.failures);
      }
    } catch (error) {
      for (const { caller } of waiting) caller.reject(error);
    }
  }
}

function take(waiting: Map<Key, Cause>, limit: number): Work {
  const work = new Map(waiting.entries().take(limit));
  for (const key of work.keys()) waiting.delete(key);
  return work;
}
