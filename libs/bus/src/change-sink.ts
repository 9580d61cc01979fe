import type { Change } from '@deuteron/model';
import type { Destination, Transaction } from '@deuteron/platform/database';

/** The outbox row that one transaction committed for a sink. */
export interface ChangeRow<Item extends Change = Change> {
  readonly id: number;
  readonly changes: Item[];
}

/** Why a committed change is not in effect. */
export interface Unconfirmed {
  /** The backend could not be asked, as opposed to refusing this change. */
  readonly outage: boolean;
  /** The start of a sentence for the client. */
  readonly reason: string;
}

/** How a reply waits until a backend has applied a change. */
export interface Confirmation<Item extends Change = Change> {
  readonly timeoutMs: number;
  /** The reason, while the backend is known to be unavailable. Creates are then refused before any SQL. */
  knownOutage(): string | undefined;
  /** Resolves to nothing once the row is applied. `leftMs` is what remains of the request's time. */
  confirm(row: ChangeRow<Item>, leftMs: number): Promise<Unconfirmed | undefined>;
  /** Has a row applied that nobody waits for. */
  wake(row: ChangeRow<Item>): Promise<void>;
}

/** Where a backend receives changes: one outbox row for each transaction that made some that it wants. */
export interface ChangeSink<Item extends Change = Change> {
  readonly destination: Destination<Item>;
  wants(change: Change): change is Item;
  /** For a sink that does not always have a reader. It is called before the body, and shares its first round trip. */
  hasReader?(tx: Transaction): Promise<boolean>;
  /** Without it no reply waits, and the destination's relay is woken like any other. */
  readonly confirmation?: Confirmation<Item>;
  stop?(): void;
}
