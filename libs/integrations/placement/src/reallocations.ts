import { BANDWIDTH_CLASSES, PACKET_RATE_CLASSES, REALLOCATIONS, type Demand, type Reallocation } from '@deuteron/model';
import { Relay, type Database, type Peer, type Pending } from '@deuteron/platform/database';
import { isOutage } from '@deuteron/platform/identity';
import { allNamed } from '@deuteron/platform/runtime';
import { atLeast, type Allocations, type PlacementClient } from './client.js';
import { grownOn, readReservations, REFUSED, RESERVED, storedDemands, totalsOn } from './demands.js';
import type { PlacementSyncOptions } from './options.js';
import { Refusals } from './refusals.js';

const GUARANTEED_CLASSES = new Set<string>([
  ...Object.values(BANDWIDTH_CLASSES),
  ...Object.values(PACKET_RATE_CLASSES),
]);

/**
 * A provider on which the server holds nothing is passed over: the server has been moved or deleted since. What a request
 * has obtained for its reservation is left to it.
 */
function reallocated(
  held: Allocations,
  providers: ReadonlySet<string>,
  stored: readonly Demand[],
  reserved: readonly Demand[],
): Allocations {
  const entries = Object.entries(held).map(([provider, allocation]) => {
    if (!providers.has(provider)) return [provider, allocation] as const;
    const amounts = new Map(Object.entries(allocation.resources).filter(([name]) => !GUARANTEED_CLASSES.has(name)));
    const needed = totalsOn(provider, stored);
    for (const [name, most] of totalsOn(provider, [...stored, ...reserved])) {
      const amount = Math.max(needed.get(name) ?? 0, Math.min(most, allocation.resources[name] ?? 0));
      if (amount > 0) amounts.set(name, amount);
    }
    return [provider, { ...allocation, resources: Object.fromEntries(amounts) }] as const;
  });
  return Object.fromEntries(entries.filter(([, { resources }]) => Object.keys(resources).length > 0));
}

/** Takes nothing away, so it does no harm while Nova attaches or detaches a port. */
function toppedUp(held: Allocations, providers: ReadonlySet<string>, stored: readonly Demand[]): Allocations {
  const entries = Object.entries(held).map(([provider, allocation]) => {
    const needed = providers.has(provider) ? totalsOn(provider, stored) : [];
    return [provider, atLeast(allocation, needed)] as const;
  });
  return Object.fromEntries(entries);
}

/** Two requests with the same text do the same. */
function textOf({ server, providers, top_up = false }: Reallocation): string {
  return JSON.stringify([server, providers.toSorted(), top_up]);
}

/**
 * Makes servers' allocations follow their ports' policies. A row names a server and not a difference, and the amounts
 * are summed from SQL, so delivering it twice or late does no harm.
 */
export class Reallocations {
  readonly #fresh: Relay<Reallocation>;
  readonly #refused: Relay<Reallocation>;
  readonly #expired: Relay<Reallocation>;
  readonly #refusals = new Refusals('allocation');

  constructor(
    private readonly db: Database,
    private readonly placement: PlacementClient,
    private readonly options: PlacementSyncOptions,
  ) {
    const retryMs = options.placement_retry_interval * 1000;
    const peer: Peer<Reallocation> = {
      keysOf: (request) => [request.server, textOf(request)],
      describe: ({ server }) => `the allocation of server ${server}`,
      concurrency: 4,
      keysPerCall: 1,
      itemsPerKey: 200,
      deliver: (pending) => this.#deliver(pending),
      isOutage,
      // A later request may free the very capacity that this one lacks, so it must not wait.
      postpone: (item) => ({ item, replacedBy: textOf(item) }),
      backoff: { firstMs: retryMs, maxMs: retryMs },
    };
    this.#fresh = new Relay(db, REALLOCATIONS, peer);
    this.#refused = new Relay(db, REFUSED, peer);
    this.#expired = new Relay(db, RESERVED, peer);
  }

  start(): void {
    this.#fresh.start();
    if (!this.placement.session.configured) return;
    this.#refused.start();
    this.#expired.start();
  }

  wake(): void {
    this.#fresh.wake();
  }

  async stop(): Promise<void> {
    await Promise.all([this.#fresh.stop(), this.#refused.stop(), this.#expired.stop()]);
  }

  /** In a cloud without Placement the rows are dropped here, so that no writer needs to know. */
  async #deliver(ofOneServer: readonly Pending<Reallocation>[]): Promise<void> {
    const requests = ofOneServer.map(({ item }) => item);
    const server = requests[0]?.server;
    if (server === undefined || !this.placement.session.configured) return;
    const providers = new Set(requests.flatMap((request) => request.providers));
    const topUp = requests.every(({ top_up }) => top_up);
    await this.#refusals.count(`server ${server}`, () => this.#reallocate(server, providers, topUp));
    if (topUp) return;
    // Nova changes a port and its allocation in two steps. A sum made between them leaves the server short.
    await this.db.transaction('postpone_reallocations', (tx) => {
      tx.outbox.add(REFUSED, { server, providers: [...providers], top_up: true });
      tx.outbox.hold(REFUSED, this.options.placement_retry_interval * 1000);
      return Promise.resolve();
    });
  }

  #reallocate(server: string, providers: ReadonlySet<string>, topUp: boolean): Promise<void> {
    return this.placement.changeAllocations(server, async (held) => {
      const { stored, reservations } = await this.db.snapshot((session) =>
        allNamed({ stored: storedDemands(session, server), reservations: readReservations(session) }),
      );
      if (topUp) return toppedUp(held, providers, stored);
      return reallocated(held, providers, stored, grownOn(server, reservations));
    });
  }
}
