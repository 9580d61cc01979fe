import { backoffDelay } from '@deuteron/platform/runtime';
import type { Cause, Key } from './keys.js';
import { failingKeys } from './metrics.js';

const AFTER_FAILURE = { firstMs: 250, maxMs: 60_000 };
const AFTER_OUTAGE_MS = 500;

/** Retries the keys that could not be written, with a backoff unless the cause was an outage. */
export class Retries {
  readonly #failing = new Map<Key, { failures: number; timer: NodeJS.Timeout }>();

  constructor(private readonly requeue: (key: Key, cause: Cause) => void) {}

  /** Returns how many times in a row the key has now failed. */
  failed(key: Key, cause: Cause): number {
    const earlier = this.#failing.get(key);
    clearTimeout(earlier?.timer);
    const failures = (earlier?.failures ?? 0) + 1;
    const timer = setTimeout(() => this.requeue(key, cause), backoffDelay(AFTER_FAILURE, failures)).unref();
    this.#failing.set(key, { failures, timer });
    failingKeys.set(this.#failing.size);
    return failures;
  }

  succeeded(key: Key): void {
    clearTimeout(this.#failing.get(key)?.timer);
    if (this.#failing.delete(key)) failingKeys.set(this.#failing.size);
  }

  afterOutage(work: Iterable<[Key, Cause]>): void {
    setTimeout(() => {
      for (const [key, cause] of work) this.requeue(key, cause);
    }, AFTER_OUTAGE_MS).unref();
  }
}
