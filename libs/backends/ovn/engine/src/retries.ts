import { backoffDelay, createLogger, vitals } from '@deuteron/platform/runtime';
import type { Cause, Key } from './keys.js';
import { failingKeys } from './metrics.js';

const log = createLogger('translator');

const AFTER_FAILURE = { firstMs: 250, maxMs: 60_000 };
/** Every attempt at such a key interrupts all projects, so attempts are rare. */
const AFTER_INTERRUPTIONS = { firstMs: 10_000, maxMs: 600_000 };
const AFTER_OUTAGE_MS = 500;

/** Any key may be in flight during a failover. One that is there this many times in a row is taken for the cause. */
const INTERRUPTIONS_TO_SET_ASIDE = 3;
/** A key that has failed this often is not just losing a race, and `deuteron status` shows it. */
const FAILURES_TO_REPORT = 4;

interface Failing {
  readonly failures: number;
  readonly reason: string;
  readonly timer: NodeJS.Timeout;
  isSetAside: boolean;
}

/** Remembers which keys fail or harm their batches, and retries them: with a backoff, unless the cause was an outage. */
export class Retries {
  readonly name = 'write every key';
  readonly #failing = new Map<Key, Failing>();
  /** Keys that made a whole batch fail. */
  readonly #refused = new Set<Key>();
  /** How many times in a row a server hung up or fell silent while the key was being written. */
  readonly #interruptions = new Map<Key, number>();
  #reported: Key | undefined;

  constructor(private readonly requeue: (key: Key, cause: Cause) => void) {}

  /** Whether the key must not share a batch with other callers' keys. */
  isSuspect(key: Key): boolean {
    return this.#refused.has(key) || this.#interruptions.has(key);
  }

  /** Whether it must not even be written with a key that it is related to, so that it shows which of them is at fault. */
  isIsolated(key: Key): boolean {
    return (this.#interruptions.get(key) ?? 0) >= INTERRUPTIONS_TO_SET_ASIDE - 1;
  }

  /** The reason, while the key must not be tried at all. */
  setAsideFor(key: Key): string | undefined {
    const failing = this.#failing.get(key);
    return failing?.isSetAside ? failing.reason : undefined;
  }

  refused(key: Key): void {
    this.#refused.add(key);
  }

  failed(key: Key, cause: Cause, reason: string): void {
    if (this.setAsideFor(key) !== undefined) return;
    const failures = (this.#failing.get(key)?.failures ?? 0) + 1;
    this.#retryIn(backoffDelay(AFTER_FAILURE, failures), key, cause, { failures, reason, isSetAside: false });
    log[Number.isInteger(Math.log2(failures)) ? 'warn' : 'debug']({ key, failures }, `Cannot write ${key}: ${reason}`);
    if (failures >= FAILURES_TO_REPORT) this.#report(key, reason);
  }

  /** A server hung up or fell silent while the key was being written. */
  interrupted(key: Key, cause: Cause, detail: string): void {
    const failures = (this.#interruptions.get(key) ?? 0) + 1;
    this.#interruptions.set(key, failures);
    if (failures < INTERRUPTIONS_TO_SET_ASIDE) return;
    const reason = `it is set aside, because ${failures} attempts in a row ended like this: ${detail}`;
    const delayMs = backoffDelay(AFTER_INTERRUPTIONS, failures - INTERRUPTIONS_TO_SET_ASIDE + 1);
    this.#retryIn(delayMs, key, cause, { failures, reason, isSetAside: true });
    log.error({ key, failures }, `Cannot write ${key}: ${reason}. The next attempt is in ${delayMs / 1000} s`);
    this.#report(key, reason);
  }

  succeeded(key: Key): void {
    this.#refused.delete(key);
    this.#interruptions.delete(key);
    clearTimeout(this.#failing.get(key)?.timer);
    if (this.#failing.delete(key)) failingKeys.set(this.#failing.size);
    if (key !== this.#reported) return;
    const next = this.#failing
      .entries()
      .find(([, { failures, isSetAside }]) => isSetAside || failures >= FAILURES_TO_REPORT);
    if (next) this.#report(next[0], next[1].reason);
    else this.withdrawReport();
  }

  afterOutage(work: Iterable<[Key, Cause]>): void {
    setTimeout(() => {
      for (const [key, cause] of work) this.requeue(key, cause);
    }, AFTER_OUTAGE_MS).unref();
  }

  /** Any key that still fails is reported again at its next attempt. */
  withdrawReport(): void {
    this.#reported = undefined;
    vitals.troubles.delete(this);
  }

  #report(key: Key, reason: string): void {
    const others = this.#failing.size - 1;
    this.#reported = key;
    vitals.troubles.set(this, `${key} fails (${reason})${others > 0 ? `, and so do ${others} more` : ''}`);
  }

  #retryIn(ms: number, key: Key, cause: Cause, state: Omit<Failing, 'timer'>): void {
    clearTimeout(this.#failing.get(key)?.timer);
    const retry = () => {
      failing.isSetAside = false;
      this.requeue(key, cause);
    };
    const failing: Failing = { ...state, timer: setTimeout(retry, ms).unref() };
    this.#failing.set(key, failing);
    failingKeys.set(this.#failing.size);
  }
}
