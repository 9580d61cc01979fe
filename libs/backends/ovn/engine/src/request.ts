import type { Cause, Key } from './keys.js';
import type { Failures } from './queue.js';
import type { Outcome } from './writer.js';

/** One writing of a key by itself, which may take many turns. */
export interface SeparateWrite {
  readonly key: Key;
  cause: Cause;
  readonly requests: Set<Request>;
  /** Set once it has read SQL. Requests that come later need another write. */
  steps?: AsyncIterator<void, Outcome>;
}

/** Keys that arrived together, and what is left to do for them. */
export class Request {
  /** The keys that wait for a batch. */
  readonly waiting = new Set<Key>();
  readonly separateWrites = new Set<SeparateWrite>();
  /** Keys that failed beside a key that was left for later, and may have lacked only its rows. They are tried once more. */
  readonly postponed = new Map<Key, Cause>();
  readonly retried = new Set<Key>();
  /** Every key that has been queued for it. None is queued twice for being related to another. */
  readonly keys = new Set<Key>();
  readonly failures = new Map<Key, string>();
  readonly changed = new Set<Key>();
  readonly orphans = new Set<Key>();
  isAnswered = false;
  isBackground: boolean;

  constructor(
    readonly project: string,
    readonly caller?: Omit<PromiseWithResolvers<Failures>, 'promise'>,
  ) {
    this.isBackground = !caller;
  }

  get isDone(): boolean {
    return this.waiting.size + this.separateWrites.size + this.postponed.size === 0;
  }

  note(key: Key, { failures, changed, orphans }: Outcome): void {
    const reason = failures.get(key);
    if (reason === undefined) this.failures.delete(key);
    else this.failures.set(key, reason);
    if (changed.has(key)) this.changed.add(key);
    if (orphans.has(key)) this.orphans.add(key);
  }
}
