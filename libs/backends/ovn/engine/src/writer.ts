import { TransactionFailed } from '@deuteron/platform/ovsdb';
import { createLogger, messageOf, Unavailable } from '@deuteron/platform/runtime';
import type { Fence } from './fence.js';
import type { Cause, Key, Work } from './keys.js';
import { batchSeconds, repairs, translatedKeys } from './metrics.js';
import type { NorthboundClient } from './observed.js';
import { operationsFor } from './operations.js';
import type { Plan, Planner } from './planner.js';
import { Retries } from './retries.js';
import type { SyncRecorder } from './sync-recorder.js';

const log = createLogger('translator');

export interface Outcome {
  readonly changed: Set<Key>;
  readonly orphans: Set<Key>;
  readonly failures: Map<Key, string>;
}

const REPAIRING: readonly Cause[] = ['drift', 'stale', 'sweep'];
/** For these, SQL does not yet say that Northbound is up to date, even if it turns out to be. */
const UNRECORDED: readonly Cause[] = ['change', 'stale', 'operator'];

const isFailedGuard = (error: unknown) => error instanceof TransactionFailed && error.operation?.op === 'wait';

/** Carries out one batch at a time: one SQL snapshot, then one fenced transaction. */
export class Writer {
  readonly #retries: Retries;
  #inFlight: ReadonlySet<string> = new Set();

  constructor(
    private readonly client: NorthboundClient,
    private readonly planner: Planner,
    private readonly fence: Fence,
    private readonly recorder: SyncRecorder,
    requeue: (key: Key, cause: Cause) => void,
  ) {
    this.#retries = new Retries(requeue);
  }

  isWriting(uuid: string): boolean {
    return this.#inFlight.has(uuid);
  }

  /** Rejects only for an outage. Either way, whatever was not written is tried again later. */
  async write(work: Work): Promise<Outcome> {
    const outcome: Outcome = { changed: new Set(), orphans: new Set(), failures: new Map() };
    const observe = batchSeconds.startTimer();
    try {
      await this.#writeOrSplit(work, outcome);
    } catch (error) {
      this.#retries.afterOutage(work);
      throw error;
    }
    observe();
    for (const [key, reason] of outcome.failures) this.#failed(key, work.get(key) ?? 'follow', reason);
    return outcome;
  }

  /** May run beside a batch, whose changes then look like a difference. Errors are left for `write` to report. */
  async findsNoDifference(work: Work): Promise<boolean> {
    const plan = await this.planner.plan(work).catch(() => undefined);
    if (!plan || !this.client.ready || plan.edits.length + plan.failures.size + plan.orphans.length > 0) return false;
    for (const { kind, cause } of plan.goals) translatedKeys.inc({ kind: kind.name, cause });
    return true;
  }

  /** OVSDB does not always say which row it refused, so a failing batch is halved until the key is found. */
  async #writeOrSplit(work: Work, outcome: Outcome, replanned = false): Promise<void> {
    try {
      const plan = await this.planner.plan(work);
      await this.#commit(plan);
      this.#recordOutcome(plan, outcome);
    } catch (error) {
      if (error instanceof Unavailable) throw error;
      // Someone deleted a parent just now. The replica shows that by this time, so a new plan brings it back.
      if (isFailedGuard(error) && !replanned) return this.#writeOrSplit(work, outcome, true);
      const entries = [...work];
      if (entries.length > 1) {
        for (const half of [entries.splice(0, entries.length / 2), entries])
          await this.#writeOrSplit(new Map(half), outcome);
      } else {
        for (const key of work.keys()) outcome.failures.set(key, messageOf(error));
      }
    }
  }

  async #commit({ edits }: Plan): Promise<void> {
    this.client.assertReady();
    if (edits.length === 0) return;
    this.#inFlight = new Set(edits.map(({ uuid }) => uuid));
    try {
      await this.fence.transact(operationsFor(edits));
    } finally {
      this.#inFlight = new Set();
    }
  }

  #recordOutcome(plan: Plan, outcome: Outcome): void {
    const changed = new Set(plan.edits.map(({ key }) => key));
    // Changes to the rows in flight were taken for our own, so only this finds one that someone else made meanwhile.
    const unsettled = new Set(
      this.planner.differ.diff(plan.goals.filter(({ key }) => changed.has(key))).edits.map(({ key }) => key),
    );
    for (const { key, kind, id, cause, loaded } of plan.goals) {
      translatedKeys.inc({ kind: kind.name, cause });
      if (changed.has(key)) outcome.changed.add(key);
      if (changed.has(key) && REPAIRING.includes(cause)) {
        repairs.inc({ kind: kind.name, cause });
        log[cause === 'drift' ? 'info' : 'debug']({ key, cause }, `Repaired the rows of ${key}`);
      }
      if (kind.revisionType && (changed.has(key) || UNRECORDED.includes(cause)))
        this.recorder.record(id, loaded.revision ?? null);
      if (unsettled.has(key)) this.#failed(key, 'drift', 'its rows changed again as they were written');
      else this.#retries.succeeded(key);
    }
    for (const { key } of plan.orphans) {
      outcome.orphans.add(key);
      this.#retries.succeeded(key);
    }
    for (const [key, reason] of plan.failures) outcome.failures.set(key, reason);
  }

  #failed(key: Key, cause: Cause, reason: string): void {
    const failures = this.#retries.failed(key, cause);
    log[Number.isInteger(Math.log2(failures)) ? 'warn' : 'debug']({ key, failures }, `Cannot write ${key}: ${reason}`);
  }
}
