import { collectChanges } from '@deuteron/model';
import type { Committed, Database, Destination, Receipts, Transaction } from '@deuteron/platform/database';
import type { RpcClient } from '@deuteron/platform/messaging';
import { allNamed, createLogger, Debouncer } from '@deuteron/platform/runtime';
import type { BeforeApplicationShutdown, OnApplicationShutdown } from '@nestjs/common';
import type { ChangeRow, ChangeSink, Confirmation } from './change-sink.js';
import { NOTIFICATIONS, NOVA } from './destinations.js';
import { relayTopic, type WakeRequest } from './topics.js';

const log = createLogger('dispatcher');

/** Wake-ups must not pile up in the broker while their reader is down: it polls the outbox when it returns. */
export const WAKE_UP = { ttlMs: 10_000 };

/** Nearly every write has rows for these and nobody waits for them, so many share one wake-up, read and commit. */
const GATHERED: ReadonlySet<Destination<unknown>> = new Set([NOTIFICATIONS, NOVA]);

export interface Dispatched<T> extends Committed<T> {
  /** The rows of the sinks that a reply waits for. They are not among the receipts. */
  readonly awaited: readonly { readonly confirmation: Confirmation; readonly row: ChangeRow }[];
}

/**
 * Commits transactions with their changes for each sink, and wakes the readers of their outbox rows. A lost wake-up
 * costs time and nothing else.
 */
export class Dispatcher implements BeforeApplicationShutdown, OnApplicationShutdown {
  readonly confirmations: readonly Confirmation[];
  readonly #gathered: (readonly [Destination<unknown>, id: number])[] = [];
  readonly #debouncer = new Debouncer(() => this.#wakeGathered());

  constructor(
    private readonly db: Database,
    private readonly rpc: RpcClient,
    private readonly sinks: readonly ChangeSink[],
    /** The destinations that the configuration turns off. What writers leave for them is not stored. */
    private readonly unread: readonly Destination<unknown>[],
  ) {
    this.confirmations = sinks.flatMap(({ confirmation }) => confirmation ?? []);
  }

  /** For background work, which waits for no backend. */
  async transaction<T>(name: string, body: (tx: Transaction) => Promise<T>): Promise<T> {
    const { value, receipts, awaited } = await this.commit(name, body);
    for (const { confirmation, row } of awaited) this.#hurry(confirmation.wake(row));
    this.wakeRelays(receipts);
    return value;
  }

  /** Only commits. The caller goes on to have the awaited rows confirmed, and to `wakeRelays`. */
  async commit<T>(name: string, body: (tx: Transaction) => Promise<T>): Promise<Dispatched<T>> {
    const committed = await this.db.commit(name, async (tx) => {
      const changes = collectChanges(tx);
      const { read, result } = await allNamed({
        read: Promise.all(this.sinks.map(async (sink) => sink.hasReader?.(tx) ?? true)),
        result: body(tx),
      });
      for (const [index, sink] of this.sinks.entries()) {
        if (!read[index]) continue;
        for (const change of changes) if (sink.wants(change)) tx.outbox.add(sink.destination, change);
      }
      for (const destination of this.unread) tx.outbox.discard(destination);
      return { result, outbox: tx.outbox };
    });
    const { result, outbox } = committed.value;
    const receipts = new Map(committed.receipts);
    const awaited = this.sinks.flatMap(({ destination, confirmation }) => {
      const id = receipts.get(destination);
      if (!confirmation || id === undefined) return [];
      receipts.delete(destination);
      return { confirmation, row: { id, changes: outbox.itemsFor(destination) } };
    });
    return { value: result, receipts, awaited };
  }

  /** Also releases the rows, if they were held. */
  wakeRelays(receipts: Receipts): void {
    for (const [destination, id] of receipts) {
      if (GATHERED.has(destination)) this.#gathered.push([destination, id]);
      else this.#wake(destination, [id]);
    }
    this.#debouncer.schedule();
  }

  beforeApplicationShutdown(): void {
    this.#debouncer.flush();
  }

  onApplicationShutdown(): void {
    for (const sink of this.sinks) sink.stop?.();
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
