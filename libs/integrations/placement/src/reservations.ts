import { Dispatcher } from '@deuteron/bus';
import {
  deleteFrom,
  GuaranteedCapacity,
  Locks,
  REALLOCATIONS,
  type Demand,
  type Reallocation,
  type Reservation,
  type ReservationRefusal,
} from '@deuteron/model';
import { Database, sql, type Transaction } from '@deuteron/platform/database';
import { Config, createLogger, messageOf, Unavailable } from '@deuteron/platform/runtime';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { atLeast, PLACEMENT, PlacementClient, type Allocations } from './client.js';
import { grownOn, readReservations, REFUSED, RESERVED, storedDemands, totalsOn } from './demands.js';
import { PlacementSyncOptions } from './options.js';
import { Refused } from './refusals.js';

const log = createLogger('placement');

/** How long a reservation lasts: ample for a request, and soon over if its gateway has died. */
const LIFETIME_MS = 60_000;
const LIFETIME_PER_PORT_MS = 1000;

const NOTHING_TO_RESERVE: Reservation = { consume: () => Promise.resolve(true), release: () => Promise.resolve() };

class NotAllocated extends Error {
  constructor(readonly refusal: ReservationRefusal) {
    super(refusal);
  }
}

/** Nothing is made smaller here, since another request may have been given it. */
function enlarged(held: Allocations, grown: readonly Demand[], demands: readonly Demand[]): Allocations {
  if (Object.keys(held).length === 0) throw new NotAllocated('no_allocation');
  const allocations = { ...held };
  for (const provider of new Set(grown.map((demand) => demand.provider))) {
    const allocation = held[provider];
    if (!allocation) throw new NotAllocated('other_provider');
    allocations[provider] = atLeast(allocation, totalsOn(provider, demands));
  }
  return allocations;
}

/**
 * Enlarges servers' allocations before their larger guarantees are stored. A reservation is written to SQL first, so that
 * other requests count it, the relay does not take it back meanwhile, and it is given back even if this process dies.
 */
@Injectable()
export class PlacementReservations extends GuaranteedCapacity implements OnApplicationShutdown {
  readonly #placement: PlacementClient;
  readonly #retryMs: number;

  constructor(
    config: Config,
    private readonly db: Database,
    private readonly dispatcher: Dispatcher,
  ) {
    super();
    this.#placement = new PlacementClient(config);
    this.#retryMs = config.get(PlacementSyncOptions).placement_retry_interval * 1000;
  }

  async reserve(changes: readonly Reallocation[]): Promise<Reservation | ReservationRefusal> {
    if (!this.#placement.session.configured) return NOTHING_TO_RESERVE;
    const { value: demands, receipts } = await this.db.commit('reserve_capacity', (tx) => record(tx, changes));
    const id = receipts.get(RESERVED) ?? 0;
    try {
      for (const [server, all] of demands)
        await this.#placement.claimAllocations(server, (held) => enlarged(held, grownOn(server, changes), all));
    } catch (error) {
      await this.#release(id, changes, error instanceof Unavailable);
      if (error instanceof NotAllocated) return error.refusal;
      if (!(error instanceof Refused)) throw error;
      if (error.status === 409) return 'no_capacity';
      throw new Unavailable(PLACEMENT.name, error.message, { cause: error });
    }
    return { consume: (tx) => end(tx, id, changes), release: () => this.#release(id, changes, false) };
  }

  onApplicationShutdown(): Promise<void> {
    return this.#placement.session.close();
  }

  /** A write that got no answer may still take effect after the relay has looked, so the relay then looks again later. */
  async #release(id: number, changes: readonly Reallocation[], unanswered: boolean): Promise<void> {
    try {
      await this.dispatcher.transaction('release_capacity', (tx) => {
        if (unanswered) tx.outbox.add(REFUSED, ...changes);
        tx.outbox.hold(REFUSED, this.#retryMs);
        return end(tx, id, changes);
      });
    } catch (error) {
      log.warn(`A reservation will be given back only when it expires: ${messageOf(error)}`);
    }
  }
}

/** Resolves to all that each server then needs. The lock makes the later of two requests count the earlier. */
async function record(tx: Transaction, changes: readonly Reallocation[]): Promise<Map<string, Demand[]>> {
  tx.outbox.add(RESERVED, ...changes);
  tx.outbox.hold(RESERVED, LIFETIME_MS + changes.length * LIFETIME_PER_PORT_MS);
  // Reservations are read before guarantees, so that one which is being consumed shows as at least one of the two.
  const others = await tx.lock(Locks.named('placement-reservations'), () => readReservations(tx));
  const demandsOf = async (server: string): Promise<[string, Demand[]]> => [
    server,
    [...(await storedDemands(tx, server)), ...grownOn(server, [...others, ...changes])],
  ];
  return new Map(await Promise.all(Array.from(new Set(changes.map(({ server }) => server)), demandsOf)));
}

/** Resolves to whether the reservation was still valid. The relay then leaves its servers what their guarantees need. */
async function end(tx: Transaction, id: number, changes: readonly Reallocation[]): Promise<boolean> {
  tx.outbox.add(REALLOCATIONS, ...changes.map(({ server, providers }) => ({ server, providers })));
  const unexpired = deleteFrom('deuteron_outbox')
    .where('id', '=', id)
    .where('held_until', '>', sql<string>`NOW(6)`);
  return (await tx.execute(unexpired)) > 0;
}
