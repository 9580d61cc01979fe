import { backoffDelay, createLogger, messageOf, Unavailable } from '@deuteron/platform/runtime';
import type { Peer, Pending } from './peer.js';
import type { Progress } from './progress.js';
import {
  deleteSetAside,
  insertSetAside,
  orderKey,
  recordFailure,
  type Failure,
  type SetAsideRow,
} from './set-aside.js';

const log = createLogger('relay');

/** Well within the five minutes that a boot waits for its event. */
const BACKOFF = { firstMs: 500, maxMs: 20_000 };
/** What is postponed usually waits for a person, and there may be thousands. */
const POSTPONED_BACKOFF = { firstMs: 1000, maxMs: 300_000 };

export interface Retry<Item> extends Pending<Item>, Pick<SetAsideRow, 'id' | 'order_key' | 'holds_up' | 'attempts'> {
  readonly keys: readonly string[];
}

/** A cause that is text is what the peer itself said. */
function reasonOf(error: unknown): string {
  if (!(error instanceof Unavailable)) return messageOf(error);
  return `${error.dependency}: ${error.detail}${typeof error.cause === 'string' ? `: ${error.cause}` : ''}`;
}

/** Decides where an item that has failed is kept, and when it is tried again. */
export class Failures<Item> {
  constructor(
    private readonly destination: string,
    private readonly peer: Peer<Item>,
    private readonly progress: Progress<Item>,
  ) {}

  setAside(pending: Pending<Item>, error: unknown, attempts: number): void {
    const { destination, peer } = this;
    const postponed = peer.postpone?.(pending.item, error);
    const holds_up = postponed === undefined;
    const order_key = orderKey(destination, postponed?.replacedBy ?? peer.keysOf(pending.item)[0], holds_up);
    const subject = peer.describe(pending.item);
    const failure = this.#failure(error, attempts, holds_up);
    const kept = { ...pending, item: postponed?.item ?? pending.item };
    this.progress.add((tx) => insertSetAside(tx, { destination, order_key, holds_up, subject }, kept, failure));
    log.warn({ destination }, `Set aside ${subject}, to be tried again: ${failure.error}`);
  }

  keepBehind(order_key: string, pending: Pending<Item>): void {
    const place = { destination: this.destination, order_key, holds_up: true };
    const subject = this.peer.describe(pending.item);
    this.progress.add((tx) => insertSetAside(tx, { ...place, subject }, pending));
  }

  failedAgain(retry: Retry<Item>, error: unknown): void {
    const attempts = retry.attempts + 1;
    if (retry.holds_up && this.peer.postpone?.(retry.item, error)) {
      this.progress.add((tx) => deleteSetAside(tx, [retry]));
      this.setAside(retry, error, attempts);
      return;
    }
    const failure = this.#failure(error, attempts, retry.holds_up);
    this.progress.add((tx) => recordFailure(tx, retry.id, failure));
  }

  delivered(retry: Retry<Item>): void {
    this.progress.add((tx) => deleteSetAside(tx, [retry]));
    log.info({ destination: this.destination }, `Delivered ${this.peer.describe(retry.item)}, which was set aside`);
  }

  #failure(error: unknown, attempts: number, holdsUp: boolean): Failure {
    const backoff = this.peer.backoff ?? (holdsUp ? BACKOFF : POSTPONED_BACKOFF);
    return { attempts, error: reasonOf(error), retryInMs: backoffDelay(backoff, attempts) };
  }
}
