import type { Database } from '../database.js';
import type { LeasedDuty } from '../leases.js';
import type { Destination } from '../outbox.js';
import type { Peer } from './peer.js';
import { RelayTerm } from './relay-term.js';

/** A standby remembers the latest releases, so that it need not wait for those holds to lapse when it takes over. */
const REMEMBERED_RELEASES = 10_000;

/**
 * Delivers a destination's outbox rows to its peer, at least once, and in order for each key. During an outage they stay
 * in the outbox. An item that fails by itself is set aside in SQL and tried again, while those with other keys pass.
 */
export class Relay<Item> implements LeasedDuty {
  readonly #released = new Set<number>();
  #term: RelayTerm<Item> | undefined;

  constructor(
    private readonly db: Database,
    private readonly destination: Destination<Item>,
    private readonly peer: Peer<Item>,
  ) {}

  start(): void {
    this.#term ??= new RelayTerm(this.db, this.destination, this.peer, this.#released);
  }

  /** Hurries the relay, and lifts the hold on the rows named. */
  wake(released: readonly number[] = []): void {
    for (const id of released) this.#released.add(id);
    this.#term?.wake(released);
    const surplus = Math.max(0, this.#released.size - REMEMBERED_RELEASES);
    for (const id of this.#released.values().take(surplus)) this.#released.delete(id);
  }

  /** Lets the calls that are under way end, and stores their outcomes. */
  async stop(): Promise<void> {
    try {
      await this.#term?.stop();
    } finally {
      this.#term = undefined;
    }
  }
}
