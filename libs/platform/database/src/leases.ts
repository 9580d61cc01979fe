import { randomUUID } from 'node:crypto';
import { createLogger, leader, leaderTerms, Task, Term, vitals, withDeadline } from '@deuteron/platform/runtime';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { Database } from './database.js';
import { LEASE_SECONDS, releaseLease, renewLeases, takeLeases } from './lease-table.js';

const log = createLogger('lease');

const RENEW_MS = 1000;
const STANDBY_POLL_MS = 500;
const RETRY = { firstMs: 100, maxMs: 500 };
/** A holder stops a second early, which allows for requests in transit and for the clocks of Galera's nodes. */
const TERM_MS = LEASE_SECONDS * 1000 - 1000;
/** A stop does not wait for an unavailable database: the lease then expires. */
const RELEASE_MS = 1000;

/** Work that one process does at a time, such as a `Task` or a `Relay`. */
export interface LeasedDuty {
  start(): void;
  /** Follows every `start`, and finishes before the next. */
  stop(): Promise<void>;
}

/** One lease as this process sees it. */
class Lease {
  /** Set from the start of the duties until they have stopped. */
  term: Term | undefined;
  #stopping: Promise<void> | undefined;

  constructor(
    readonly name: string,
    private readonly duties: readonly LeasedDuty[],
  ) {
    leader.set({ lock: name }, 0);
    leaderTerms.inc({ lock: name }, 0);
  }

  get leading(): boolean {
    return this.term?.active === true;
  }

  start(term: Term): void {
    if (!term.active) return;
    this.term = term;
    this.#stopping = undefined;
    log.info({ lock: this.name, term: term.number }, 'Now active');
    leader.set({ lock: this.name }, 1);
    leaderTerms.inc({ lock: this.name });
    term.signal.addEventListener('abort', () => void this.stop());
    term.run(() => this.duties.forEach((duty) => duty.start()));
  }

  /** A term that is still active lasts until the duties have stopped, so that they can finish what is under way. */
  async stop(): Promise<void> {
    if (this.term) await (this.#stopping ??= this.#stop(this.term));
  }

  async #stop(term: Term): Promise<void> {
    const lock = this.name;
    leader.set({ lock }, 0);
    for (const outcome of await Promise.allSettled(this.duties.map((duty) => duty.stop())))
      if (outcome.status === 'rejected') log.error({ lock, err: outcome.reason }, 'Could not stop the duty cleanly');
    this.term = undefined;
    term.end();
    log.info({ lock }, 'No longer active');
  }
}

/**
 * Elects one process for each duty that needs a single copy, through rows in SQL. A duty runs inside its `Term`, which
 * fences it: its HTTP requests and casts are refused once the term has ended, and its relays neither read nor delete
 * outbox rows once the lease has been taken again.
 */
@Injectable()
export class Leases implements OnModuleDestroy {
  readonly #holder = randomUUID();
  readonly #leases: Lease[] = [];
  readonly #taking = new Task('take leases', () => this.#take(), { everyMs: STANDBY_POLL_MS, backoff: RETRY });
  readonly #renewing = new Task('renew leases', () => this.#renew(), { everyMs: RENEW_MS, backoff: RETRY });
  #closed = false;

  constructor(private readonly db: Database) {}

  /** From now until the service stops, runs the duties whenever this process holds the lease `name`. */
  runWhileHeld(name: string, ...duties: LeasedDuty[]): void {
    const lease = new Lease(name, duties);
    this.#leases.push(lease);
    vitals.elections.add(lease);
    this.#renewing.start();
    this.#taking.start();
    this.#taking.wake();
  }

  async onModuleDestroy(): Promise<void> {
    this.#closed = true;
    const lastTake = this.#taking.stop();
    await Promise.all(
      this.#leases.map(async (lease) => {
        await lease.stop();
        await withDeadline(this.#release(lease, lastTake), RELEASE_MS, () => new Error('no answer in time')).catch(
          (err: unknown) => log.warn({ lock: lease.name, err }, 'Could not release the lease, so it will expire'),
        );
      }),
    );
    void this.#renewing.stop();
  }

  async #release({ name }: Lease, lastTake: Promise<void>): Promise<void> {
    await lastTake;
    await this.db.autocommit((session) => releaseLease(session, this.#holder, name));
  }

  async #take(): Promise<void> {
    const wanted = this.#leases.filter(({ term }) => !term).map(({ name }) => name);
    if (wanted.length === 0) return;
    const endsAt = performance.now() + TERM_MS;
    const taken = await this.db.autocommit((session) => takeLeases(session, this.#holder, wanted));
    if (this.#closed) return;
    for (const { name, term } of taken)
      this.#leases.find((lease) => lease.name === name)?.start(new Term(name, term, endsAt));
  }

  /** The new end is counted from before the statement is sent, so it never lies after the database's. */
  async #renew(): Promise<void> {
    const terms = this.#leases.flatMap(({ term }) => (term?.active ? term : []));
    if (terms.length === 0) return;
    const endsAt = performance.now() + TERM_MS;
    const names = terms.map(({ lease }) => lease);
    const kept = await this.db.autocommit((session) => renewLeases(session, this.#holder, names));
    for (const term of terms) {
      if (kept.includes(term.lease)) term.extend(endsAt);
      else term.end();
    }
  }
}
