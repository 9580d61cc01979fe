import { isDeepStrictEqual } from 'node:util';
import type { Database, Session } from '@deuteron/platform/database';
import { Task, Unavailable } from '@deuteron/platform/runtime';
import type { PlacementSyncOptions } from './options.js';
import { Refusals } from './refusals.js';

/** Resources of one type that another service keeps a copy of, by a key that both sides know. */
export interface ReportedResource<State> {
  readonly name: string;
  wanted(session: Session): Promise<ReadonlyMap<string, State>>;
  /** The keys that the service has now, wanted or not. */
  present(): Promise<string[]>;
  put(key: string, state: State): Promise<void>;
  remove(key: string): Promise<void>;
}

interface Delivery<State> {
  readonly state: State | undefined;
  readonly retryAt: number;
}

/**
 * Keeps another service's copy in step with SQL. It sends what has changed since its last run, so requests write nothing for it.
 * It compares everything when it starts, after an outage and from time to time, since the service may have lost data.
 */
export class Reporter<State> {
  readonly #task: Task;
  readonly #refusals: Refusals;
  readonly #delivered = new Map<string, Delivery<State>>();
  #resyncAt = 0;
  #resyncRequested = false;

  constructor(
    private readonly db: Database,
    private readonly resource: ReportedResource<State>,
    private readonly options: PlacementSyncOptions,
    private readonly onOutage: (dependency: string) => void,
  ) {
    const everyMs = options.placement_interval * 1000;
    const backoff = { firstMs: everyMs, maxMs: Math.max(everyMs, options.placement_retry_interval * 1000) };
    this.#task = new Task(
      `report ${resource.name}`,
      (stopping) =>
        this.#compare(stopping).catch((error: unknown) => {
          if (error instanceof Unavailable) this.onOutage(error.dependency);
          throw error;
        }),
      { everyMs, backoff },
    );
    this.#refusals = new Refusals(resource.name);
  }

  start(): void {
    this.requestResync();
    this.#task.start();
  }

  /** Makes the next run compare everything. */
  requestResync(): void {
    this.#resyncRequested = true;
  }

  stop(): Promise<void> {
    return this.#task.stop();
  }

  async #compare(stopping: AbortSignal): Promise<void> {
    const isResync = this.#resyncRequested || performance.now() >= this.#resyncAt;
    const next = isResync ? performance.now() + this.options.placement_resync_interval * 1000 : this.#resyncAt;
    this.#resyncRequested = false;
    // If this run fails, the next one compares everything.
    this.#resyncAt = 0;
    const present = isResync ? await this.resource.present() : [];
    const wanted = await this.db.snapshot((session) => this.resource.wanted(session));
    for (const key of new Set([...wanted.keys(), ...this.#delivered.keys(), ...present])) {
      stopping.throwIfAborted();
      if (isResync || this.#isDue(key, wanted.get(key))) await this.#deliver(key, wanted.get(key));
    }
    this.#resyncAt = next;
  }

  #isDue(key: string, state: State | undefined): boolean {
    const last = this.#delivered.get(key);
    return !last || last.retryAt <= performance.now() || !isDeepStrictEqual(last.state, state);
  }

  async #deliver(key: string, state: State | undefined): Promise<void> {
    const { resource, options } = this;
    const taken = await this.#refusals.attempt(key, () => (state ? resource.put(key, state) : resource.remove(key)));
    const retryAt = taken ? Infinity : performance.now() + options.placement_retry_interval * 1000;
    if (taken && !state) this.#delivered.delete(key);
    else this.#delivered.set(key, { state, retryAt });
  }
}
