import { AsyncLocalStorage } from 'node:async_hooks';
import { Counter, Gauge } from 'prom-client';
import { Unavailable } from './errors.js';

export const leader = new Gauge({
  name: 'deuteron_leader',
  help: 'Whether this copy of the service is the active one (1) or stands by (0).',
  labelNames: ['lock'],
});

export const leaderTerms = new Counter({
  name: 'deuteron_leader_terms_total',
  help: 'Times that this copy won the lock or lease.',
  labelNames: ['lock'],
});

const storage = new AsyncLocalStorage<Term>();

/** The term that the running code belongs to, if a lease's duty started it. Whatever sends for a duty checks this. */
export function currentTerm(): Term | undefined {
  return storage.getStore();
}

/** One unbroken period for which this process holds a lease. It ends by itself unless it is extended in time. */
export class Term {
  readonly #ended = new AbortController();
  #endsAt = 0;
  #timer: NodeJS.Timeout | undefined;

  /** `endsAt` is on the clock of `performance.now()`. */
  constructor(
    readonly lease: string,
    readonly number: number,
    endsAt: number,
  ) {
    this.#endAt(endsAt);
  }

  /** Aborts when the term ends. */
  get signal(): AbortSignal {
    return this.#ended.signal;
  }

  /** Reads the clock, because a process that wakes from a hang may get here before its timers have run. */
  get active(): boolean {
    if (performance.now() >= this.#endsAt) this.end();
    return !this.signal.aborted;
  }

  assertActive(): void {
    if (!this.active) throw this.signal.reason as Unavailable;
  }

  /** A term that has ended stays ended. */
  extend(endsAt: number): void {
    if (this.active) this.#endAt(endsAt);
  }

  end(): void {
    clearTimeout(this.#timer);
    this.#ended.abort(new Unavailable(`The lease ${this.lease}`, 'this copy no longer holds it'));
  }

  /** Makes this the `currentTerm` of `work` and of all that it starts. */
  run<T>(work: () => T): T {
    return storage.run(this, work);
  }

  #endAt(endsAt: number): void {
    this.#endsAt = endsAt;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.end(), Math.max(0, endsAt - performance.now())).unref();
  }
}
