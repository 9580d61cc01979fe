import { OVN } from '@deuteron/model';
import {
  Database,
  type Committed,
  type Destination,
  type Receipts,
  type Transaction,
} from '@deuteron/platform/database';
import { Notifier, RpcClient } from '@deuteron/platform/messaging';
import { createLogger, Lull } from '@deuteron/platform/runtime';
import { Injectable, type BeforeApplicationShutdown } from '@nestjs/common';
import { NOTIFICATIONS, NOVA } from './destinations.js';
import { StockAgentFeed } from './stock-agents.js';
import { relayTopic, TRANSLATOR, type SyncRequest, type WakeRequest } from './topics.js';

const log = createLogger('dispatcher');

/** Wake-ups must not pile up in the broker while their reader is away: it polls the outbox when it returns. */
const WAKE_UP = { ttlMs: 10_000 };

/** Nearly every write has rows for these and nobody waits for them, so many share one wake-up, read and commit. */
const GATHERED: ReadonlySet<Destination<unknown>> = new Set([NOTIFICATIONS, NOVA]);

export interface Dispatched<T> extends Committed<T> {
  /** What to ask of the translator, if the transaction touched OVN's keys. */
  readonly sync: SyncRequest | undefined;
}

/** Commits transactions and wakes the readers of their outbox rows. A lost wake-up costs time and nothing else. */
@Injectable()
export class Dispatcher implements BeforeApplicationShutdown {
  readonly #gathered: (readonly [Destination<unknown>, id: number])[] = [];
  readonly #lull = new Lull(() => this.#wakeGathered());
  readonly #stockAgents = new StockAgentFeed();

  constructor(
    private readonly db: Database,
    private readonly rpc: RpcClient,
    private readonly notifier: Notifier,
  ) {}

  /** For background work: nobody waits for Northbound. */
  async transaction<T>(name: string, body: (tx: Transaction) => Promise<T>): Promise<T> {
    const { value, receipts, sync } = await this.commit(name, body);
    if (sync) this.#hurry(this.rpc.cast(TRANSLATOR, 'sync', sync, WAKE_UP));
    this.wakeRelays(receipts);
    return value;
  }

  /** Only commits. The caller goes on to ask the translator and to `wakeRelays`. */
  async commit<T>(name: string, body: (tx: Transaction) => Promise<T>): Promise<Dispatched<T>> {
    const { value, receipts } = await this.db.commit(name, async (tx) => {
      const [, result] = await Promise.all([this.#stockAgents.refresh(tx), body(tx)]);
      this.#stockAgents.fill(tx);
      if (!this.notifier.enabled) tx.outbox.discard(NOTIFICATIONS);
      return { result, keys: tx.outbox.itemsFor(OVN) };
    });
    const outboxId = receipts.get(OVN);
    return {
      value: value.result,
      receipts,
      sync: outboxId === undefined ? undefined : { keys: value.keys, outbox_ids: [outboxId] },
    };
  }

  /** Also releases the rows, if they were held. */
  wakeRelays(receipts: Receipts): void {
    for (const [destination, id] of receipts) {
      if (GATHERED.has(destination)) this.#gathered.push([destination, id]);
      else if (destination !== OVN) this.#wake(destination, [id]);
    }
    this.#lull.putOff();
  }

  beforeApplicationShutdown(): void {
    this.#lull.end();
  }

  #wakeGathered(): void {
    for (const [destination, rows] of Map.groupBy(this.#gathered.splice(0), ([destination]) => destination))
      this.#wake(
        destination,
        rows.map(([, id]) => id),
      );
  }

  #wake(destination: Destination<unknown>, released: number[]): void {
    const request: WakeRequest = { released };
    this.#hurry(this.rpc.cast({ ...relayTopic(destination), fanout: true }, 'wake', request, WAKE_UP));
  }

  #hurry(cast: Promise<void>): void {
    cast.catch((error: unknown) => log.debug({ err: error }, 'a wake-up was lost; the outbox will be polled'));
  }
}
