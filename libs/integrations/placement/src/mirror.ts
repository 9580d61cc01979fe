import { isDeepStrictEqual } from 'node:util';
import type { Database, Session } from '@deuteron/platform/database';
import { Task, Unavailable } from '@deuteron/platform/runtime';
import type { PlacementPace } from './options.js';
import { Refusals } from './refusals.js';

/** Things of one sort that another service keeps a copy of, by a key that both sides know. */
export interface Subject<State> {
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
 * Keeps a service's copy like SQL. It sends what has changed since it last looked, so requests write nothing for it.
 * It compares everything when it starts, after an outage and from time to time, since the service may have lost data.
 */
export class Mirror<State> {
  readonly #task: Task;
  readonly #refusals: Refusals;
  readonly #delivered = new Map<string, Delivery<State>>();
  #resyncAt = 0;
  #doubted = false;

  constructor(
    private readonly db: Database,
    private readonly subject: Subject<State>,
    private readonly pace: PlacementPace,
    private readonly onOutage: (dependency: string) => void,
  ) {
    const everyMs = pace.placement_interval * 1000;
    const backoff = { firstMs: everyMs, maxMs: Math.max(everyMs, pace.placement_retry_interval * 1000) };
    this.#task = new Task(
      `report ${subject.name}`,
      (stopping) =>
        this.#compare(stopping).catch((error: unknown) => {
          if (error instanceof Unavailable) this.onOutage(error.dependency);
          throw error;
        }),
      { everyMs, backoff },
    );
    this.#refusals = new Refusals(subject.name);
  }

  start(): void {
    this.doubt();
    this.#task.start();
  }

  /** Makes the next run compare everything. */
  doubt(): void {
    this.#doubted = true;
  }

  stop(): Promise<void> {
    return this.#task.stop();
  }

  async #compare(stopping: AbortSignal): Promise<void> {
    const whole = this.#doubted || performance.now() >= this.#resyncAt;
    const next = whole ? performance.now() + this.pace.placement_resync_interval * 1000 : this.#resyncAt;
    this.#doubted = false;
    // Stays so unless the run ends well.
    this.#resyncAt = 0;
    const present = whole ? await this.subject.present() : [];
    const wanted = await this.db.snapshot((session) => this.subject.wanted(session));
    for (const key of new Set([...wanted.keys(), ...this.#delivered.keys(), ...present])) {
      stopping.throwIfAborted();
      if (whole || this.#isDue(key, wanted.get(key))) await this.#deliver(key, wanted.get(key));
    }
    this.#resyncAt = next;
  }

  #isDue(key: string, state: State | undefined): boolean {
    const last = this.#delivered.get(key);
    return !last || last.retryAt <= performance.now() || !isDeepStrictEqual(last.state, state);
  }

  async #deliver(key: string, state: State | undefined): Promise<void> {
    const { subject, pace } = this;
    const taken = await this.#refusals.attempt(key, () => (state ? subject.put(key, state) : subject.remove(key)));
    const retryAt = taken ? Infinity : performance.now() + pace.placement_retry_interval * 1000;
    if (taken && !state) this.#delivered.delete(key);
    else this.#delivered.set(key, { state, retryAt });
  }
}
