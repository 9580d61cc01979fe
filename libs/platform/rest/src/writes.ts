import type { Transaction } from '@deuteron/platform/database';
import type { Caller } from './caller.js';
import { ServiceUnavailable } from './errors.js';

export type Work<T> = (tx: Transaction) => Promise<T>;

/** A create or a delete was committed, and then met an outage or could not be undone. It is not to be run again. */
export class NotFollowedThrough extends ServiceUnavailable {}

/** How a request's transaction is committed and followed through. The three differ in what an outage then means. */
export abstract class Writes {
  /** Succeeds whole or not at all: when the change cannot be followed through, `undo` deletes what was made. */
  abstract create<T>(name: string, work: Work<T>, undo: (tx: Transaction, made: T) => Promise<void>): Promise<T>;

  /** Stays stored when it cannot be followed through, and says so with a 503. */
  abstract update<T>(name: string, work: Work<T>): Promise<T>;

  /** Succeeds once it is stored, unless it takes access away: then it is answered as an update is. */
  abstract delete<T>(name: string, work: Work<T>, revokesAccess?: boolean): Promise<T>;

  /** Publishes a `.start` notification, without waiting. */
  abstract announceStart(caller: Caller, eventType: string, payload: unknown): void;

  /** Publishes a notification once the transaction has been committed and kept. */
  abstract announce(tx: Transaction, caller: Caller, eventType: string, payload: unknown): void;
}
