import type { PlanEntry, RepairReply, RepairScope, SyncDelay } from '@deuteron/bus';
import { NORTHBOUND } from '@deuteron/ovn-schema';
import type { Database } from '@deuteron/platform/database';
import { Election, type Operation } from '@deuteron/platform/ovsdb';
import { createLogger, Task, Unavailable } from '@deuteron/platform/runtime';
import type { Comparison } from './comparison.js';
import { Deliveries, type SyncOptions } from './deliveries.js';
import { DriftWatcher } from './drift.js';
import { Fence, LeadershipLost } from './fence.js';
import { addWork, workOf, type Cause, type Key } from './keys.js';
import { unrepairedKeys } from './metrics.js';
import type { Observed } from './observed.js';
import { WorkQueue, type Failures } from './queue.js';
import { RestoreGuard } from './restore-guard.js';
import { SyncRecorder } from './sync-recorder.js';
import { Writer } from './writer.js';

const log = createLogger('translator');

const LOCK = 'deuteron_translator';

/** Where requests come from. It is started only in the active translator. */
export interface RequestSource {
  start(): Promise<void>;
  stop(): Promise<void>;
}

/** Keeps Northbound as SQL says while this process is elected, and keeps its replica warm while it is not. */
export class Translator {
  readonly #fence: Fence;
  readonly #guard: RestoreGuard;
  readonly #recorder: SyncRecorder;
  readonly #writer: Writer;
  readonly #queue: WorkQueue;
  readonly #deliveries: Deliveries;
  readonly #election: Election;
  readonly #firstSweep = new Task('compare all keys', (stopping) => this.#sweep(stopping));
  /** What Northbound's changes call for, but must wait until the plan of an adopted cloud is accepted. */
  readonly #withheld = new Map<Key, Cause>();
  /** Set while changes to Northbound may have gone unnoticed: at first, and whenever another has been writing. */
  #sweepIsDue = true;
  #unrepaired = { orphan: 0, reported: 0 };
  /** The keys that full comparisons have found to be orphans. Some may have been deleted since. */
  readonly #orphans = new Set<Key>();

  constructor(
    private readonly comparison: Comparison,
    db: Database,
    private readonly requests: RequestSource,
  ) {
    const { northbound, observed, planner } = comparison;
    this.#fence = new Fence(northbound, observed);
    planner.guard = this.#guard = new RestoreGuard(db, comparison.catalog, observed);
    this.#recorder = new SyncRecorder(db);
    this.#writer = new Writer(northbound, planner, this.#fence, this.#recorder, (key, cause) =>
      this.#queue.add(key, cause),
    );
    this.#queue = new WorkQueue(this.#writer, new LeadershipLost());
    this.#deliveries = new Deliveries(db, planner, this.#queue, this.#recorder);
    this.#election = new Election(northbound, LOCK, { start: () => this.#takeOver(), stop: () => this.#stepDown() });
  }

  start(): void {
    const { catalog, observed, chassis } = this.comparison;
    const watcher = new DriftWatcher(catalog, observed, {
      isListening: () => this.#fence.intact,
      isBeingWritten: (uuid) => this.#writer.isWriting(uuid),
      notice: (key, cause) => this.#notice(key, cause),
    });
    watcher.start();
    chassis.onChange(() => watcher.chassisChanged());
    observed.table('NB_Global').onChange(() => {
      if (!this.#fence.reportsOnly) this.#releaseWithheld();
      if (this.#fence.intact) return;
      this.#sweepIsDue = true;
      if (this.#queue.isOpen) this.#election.resign();
    });
    this.comparison.start();
    this.#election.start();
  }

  async stop(): Promise<void> {
    await this.#election.stop();
    await this.comparison.stop();
  }

  sync(keys: readonly Key[], options: SyncOptions): Promise<Failures | SyncDelay> {
    return this.#deliveries.sync(keys, options);
  }

  /** Runs between batches, so that it never sees one half done. */
  plan(): Promise<PlanEntry[]> {
    return this.comparison.plan((keys) => this.compare(keys));
  }

  async compare(keys: readonly Key[]): Promise<PlanEntry[]> {
    return this.comparison.finish(await this.#queue.inSlices(keys, (slice) => this.comparison.compareBatch(slice)));
  }

  /** Repairs one page of keys, giving way to requests. */
  async repair(scope: RepairScope, after?: string): Promise<RepairReply> {
    const { keys, next } = await this.comparison.pager.page(scope, after);
    const page = await (this.#fence.reportsOnly ? this.#report(keys) : this.#repair(keys, scope));
    if (scope === 'all') this.#countUnrepaired(page, after === undefined, next === null);
    return { next, checked: keys.length, ...page };
  }

  /** What waits for an operator. The known orphans are compared again, so that one that was just deleted does not count. */
  async unrepaired(): Promise<{ orphans: number; withheld: number }> {
    const known = [...this.#orphans];
    const entries = known.length > 0 ? await this.compare(known) : [];
    const left = new Set(entries.filter(({ action }) => action === 'orphan').map(({ key }) => key));
    for (const key of known) if (!left.has(key)) this.#orphans.delete(key);
    return { orphans: left.size, withheld: this.#fence.reportsOnly ? this.#unrepaired.reported : 0 };
  }

  /** For an operator's explicit sync, which also deletes orphans and lowers revisions. */
  async force(keys: readonly Key[]): Promise<Failures> {
    const failures = await this.#queue.submit(workOf(keys, 'operator')).done;
    await this.#guard.release(keys.filter((key) => !failures.has(key)));
    return failures;
  }

  /** For an operator's reading or changing of a fact that lives only in Northbound. */
  betweenBatches<T>(
    job: (observed: Observed, write: (operations: readonly Operation[]) => Promise<void>) => T | Promise<T>,
  ): Promise<T> {
    return this.#queue.inBackground(async () => {
      this.comparison.northbound.assertReady();
      return job(this.comparison.observed, (operations) => {
        // A large router that has been read already would otherwise write the old fact back.
        this.#queue.restartSeparateWrites();
        return this.#fence.transact(operations);
      });
    });
  }

  /** Ends the report-only mode of an adopted or restored cloud. */
  async acceptFullRepair(): Promise<void> {
    await this.#guard.release();
    await this.#guard.survey();
    await this.#queue.inBackground(() => this.#fence.acceptFullRepair());
  }

  /** Whether the error only means that this process lost its connection to Northbound, or its leadership. */
  isInterruption(error: unknown): boolean {
    return error instanceof Unavailable && error.dependency === NORTHBOUND.name;
  }

  #notice(key: Key, cause: Cause): void {
    if (this.#fence.reportsOnly && !this.#writer.touched.has(key)) addWork(this.#withheld, key, cause);
    else this.#queue.add(key, cause);
  }

  #releaseWithheld(): void {
    if (this.#fence.intact) for (const [key, cause] of this.#withheld) this.#queue.add(key, cause);
    this.#withheld.clear();
    this.#writer.touched.clear();
  }

  async #takeOver(): Promise<void> {
    const sqlIsOlder = this.#sweepIsDue && (await this.#guard.survey({ isTakingOver: true }));
    if (sqlIsOlder) log.warn('SQL is older than Northbound, so repair only reports until "deuteron ovn sync --apply"');
    await this.#fence.acquire(sqlIsOlder ? 'report' : this.comparison.cloudIsEmpty ? 'apply' : undefined);
    if (!this.#fence.intact) throw new LeadershipLost();
    this.#queue.open();
    this.#guard.start();
    this.#recorder.start();
    this.#deliveries.start();
    this.#firstSweep.start();
    await this.requests.start();
  }

  async #stepDown(): Promise<void> {
    await Promise.all([
      this.requests.stop(),
      this.#deliveries.stop(),
      this.#firstSweep.stop(),
      this.#guard.stop(),
      this.#queue.close(new LeadershipLost()),
    ]);
    this.#writer.stepDown();
    await this.#recorder.stop();
  }

  async #sweep(stopping: AbortSignal): Promise<void> {
    if (!this.#sweepIsDue) return;
    let after: string | undefined;
    do after = (await this.repair('all', after)).next ?? undefined;
    while (after !== undefined && !stopping.aborted);
    this.#sweepIsDue = stopping.aborted;
  }

  async #repair(keys: readonly Key[], scope: RepairScope) {
    const cause = scope === 'all' ? 'sweep' : 'stale';
    const candidates =
      scope === 'all'
        ? await this.#queue.dropUnchanged(keys, (slice) => this.#writer.findsNoDifference(workOf(slice, cause)))
        : keys;
    const batches = await this.#queue.inSlices(candidates, (slice) => this.#writer.write(workOf(slice, cause)));
    const left = new Map(batches.flatMap(({ leftovers }) => [...leftovers.separate, ...leftovers.overflow]));
    const outcomes = left.size > 0 ? [...batches, await this.#queue.finishInBackground(left)] : batches;
    return {
      repaired: outcomes.reduce((total, { changed }) => total + changed.size, 0),
      reported: 0,
      orphans: outcomes.flatMap(({ orphans }) => [...orphans]),
      failed: outcomes.flatMap(({ failures }) => Array.from(failures, ([key, error]) => ({ key, error }))),
    };
  }

  async #report(keys: readonly Key[]) {
    const { orphan = [], fail = [], ...edits } = Object.groupBy(await this.compare(keys), ({ action }) => action);
    return {
      repaired: 0,
      reported: new Set(Object.values(edits).flatMap((entries) => entries.map(({ key }) => key))).size,
      orphans: orphan.map(({ key }) => key),
      failed: fail.map(({ key, details }) => ({ key, error: details.join() })),
    };
  }

  #countUnrepaired(
    { orphans, reported }: Pick<RepairReply, 'orphans' | 'reported'>,
    isFirstPage: boolean,
    isLastPage: boolean,
  ): void {
    for (const key of orphans) this.#orphans.add(key);
    const before = isFirstPage ? { orphan: 0, reported: 0 } : this.#unrepaired;
    const total = (this.#unrepaired = { orphan: before.orphan + orphans.length, reported: before.reported + reported });
    if (!isLastPage) return;
    for (const [reason, count] of Object.entries(total)) unrepairedKeys.set({ reason }, count);
    if (total.orphan > 0) this.#guard.wake();
    if (total.orphan + total.reported === 0) return;
    log.warn(
      total,
      'Northbound differs from SQL in ways that need an operator: "deuteron ovn sync" shows them, and --apply repairs them',
    );
  }
}
