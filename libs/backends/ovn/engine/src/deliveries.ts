/** Takes committed changes to the queue, whether a `sync` message brings them or they are found in the outbox. */
import { setTimeout as sleep } from 'node:timers/promises';
import { OVN, type SyncDelay } from '@deuteron/bus';
import { readOutbox, type Database } from '@deuteron/platform/database';
import { Task } from '@deuteron/platform/runtime';
import type { Key } from './keys.js';
import type { Planner } from './planner.js';
import type { Failures, WorkQueue } from './queue.js';
import type { Request } from './request.js';
import type { SyncRecorder } from './sync-recorder.js';

const ROWS_PER_POLL = 200;
const POLL_MS = 1000;
/** A caller that was told to ask again finds the result for this long. */
const RESULT_KEPT_MS = 5000;

export interface SyncOptions {
  readonly outboxIds?: readonly number[];
  readonly project?: string;
  /** After this long, the caller wants to hear that the keys are on their way, provided that work is progressing. */
  readonly waitMs?: number;
}

interface Delivery {
  readonly done: Promise<Failures>;
  request?: Request;
  wasReportedPending?: boolean;
}

export class Deliveries {
  /** By outbox row. A message and the outbox both bring a row, and its keys are translated once. */
  readonly #underWay = new Map<number, Delivery>();
  readonly #relay = new Task(`relay ${OVN.name}`, () => this.#pollOutbox(), { everyMs: POLL_MS });

  constructor(
    private readonly db: Database,
    private readonly planner: Planner,
    private readonly queue: WorkQueue,
    private readonly recorder: SyncRecorder,
  ) {}

  start(): void {
    this.#relay.start();
  }

  stop(): Promise<void> {
    return this.#relay.stop();
  }

  /** Resolves once Northbound has committed. The outbox rows are then deleted: a key that failed is retried from here. */
  async sync(keys: readonly Key[], { outboxIds = [], project, waitMs }: SyncOptions): Promise<Failures | SyncDelay> {
    const arrival = performance.now();
    const delivery = this.#deliver(keys, outboxIds, project);
    if (waitMs === undefined) return delivery.done;
    const progress = Promise.withResolvers<undefined>();
    const timer = setTimeout(
      () => void this.queue.progressSince(arrival).then(() => progress.resolve(undefined)),
      waitMs,
    );
    const failures = await Promise.race([delivery.done, progress.promise]).finally(() => clearTimeout(timer));
    if (failures) return failures;
    if (delivery.request?.isAnswered) return delivery.done;
    delivery.wasReportedPending = true;
    return delivery.request ? this.queue.delayOf(delivery.request) : 'large_change';
  }

  #deliver(keys: readonly Key[], outboxIds: readonly number[], project?: string): Delivery {
    const id = outboxIds.length === 1 ? outboxIds[0] : undefined;
    const known = id === undefined ? undefined : this.#underWay.get(id);
    if (known) return known;
    const delivery: Delivery = {
      done: this.planner.expand(keys).then(async (work) => {
        const { request, done } = this.queue.submit(work, project);
        delivery.request = request;
        const failures = await done;
        this.recorder.delivered(outboxIds);
        return failures;
      }),
    };
    if (id === undefined) return delivery;
    this.#underWay.set(id, delivery);
    const forget = () => this.#underWay.delete(id);
    delivery.done.then(
      () => (delivery.wasReportedPending ? setTimeout(forget, RESULT_KEPT_MS).unref() : forget()),
      forget,
    );
    return delivery;
  }

  /** It does not wait long for any row, so that a large change keeps no later one in the outbox. */
  async #pollOutbox(): Promise<void> {
    const limit = ROWS_PER_POLL + this.#underWay.size;
    const rows = await this.db.autocommit((session) => readOutbox(session, OVN, limit));
    const found = rows.filter(({ id }) => !this.#underWay.has(id) && this.recorder.deliveredAt(id) === undefined);
    if (found.length > 0) {
      const delivered = Promise.all(found.map(({ id, items }) => this.#deliver(items, [id]).done));
      await Promise.race([delivered, sleep(POLL_MS, undefined, { ref: false })]);
    }
    if (rows.length > 0) await this.recorder.flush();
    if (rows.length === limit) this.#relay.wake();
  }
}
