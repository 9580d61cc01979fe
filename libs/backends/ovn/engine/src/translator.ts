import { OVN, type PlanEntry, type RepairReply, type RepairScope } from '@deuteron/bus';
import type { ChangeKey } from '@deuteron/model';
import { NORTHBOUND } from '@deuteron/ovn-schema';
import { OutboxRelay, type Database } from '@deuteron/platform/database';
import { Election, type Operation } from '@deuteron/platform/ovsdb';
import { createLogger, Task, Unavailable } from '@deuteron/platform/runtime';
import type { Comparison } from './comparison.js';
import { DriftWatcher } from './drift.js';
import { Deposed, Fence } from './fence.js';
import { workOf, type Key } from './keys.js';
import { Ledger } from './ledger.js';
import { unrepairedKeys } from './metrics.js';
import type { Observed } from './observed.js';
import { WorkQueue, type Failures } from './queue.js';
import { Writer } from './writer.js';

const log = createLogger('translator');

const LOCK = 'deuteron_translator';

/** Whatever brings requests, which only the active translator may take. */
export interface Intake {
  start(): Promise<void>;
  stop(): Promise<void>;
}

/** Keeps Northbound as SQL says while this process is elected, and keeps its replica warm while it is not. */
export class Translator {
  readonly #fence: Fence;
  readonly #ledger: Ledger;
  readonly #writer: Writer;
  readonly #queue = new WorkQueue(async (work) => (await this.#writer.write(work)).failures, new Deposed());
  readonly #relay: OutboxRelay<ChangeKey>;
  readonly #election: Election;
  readonly #firstSweep = new Task('compare all keys', (stopping) => this.#sweep(stopping));
  /** Set while changes to Northbound may have gone unnoticed: at first, and whenever another has been writing. */
  #sweepIsDue = true;
  #unrepaired = { orphan: 0, reported: 0 };

  constructor(
    private readonly comparison: Comparison,
    db: Database,
    private readonly intake: Intake,
  ) {
    const { northbound, observed, planner } = comparison;
    this.#fence = new Fence(northbound, observed);
    this.#ledger = new Ledger(db);
    this.#writer = new Writer(northbound, planner, this.#fence, this.#ledger, (key, cause) =>
      this.#queue.add(key, cause),
    );
    this.#relay = new OutboxRelay(
      db,
      OVN,
      async (entries) => {
        const undelivered = entries.filter(({ id }) => this.#ledger.deliveredAt(id) === undefined);
        await this.sync(undelivered.flatMap(({ items }) => items));
        // The relay deletes the rows next.
        await this.#ledger.flush();
      },
      (id) => this.#ledger.deliveredAt(id),
    );
    this.#election = new Election(northbound, LOCK, { start: () => this.#takeOver(), stop: () => this.#stepDown() });
  }

  start(): void {
    const { catalog, observed, chassis } = this.comparison;
    const watcher = new DriftWatcher(catalog, observed, {
      isListening: () => this.#fence.intact,
      isBeingWritten: (uuid) => this.#writer.isWriting(uuid),
      notice: (key, cause) => this.#queue.add(key, cause),
    });
    watcher.start();
    chassis.onChange(() => watcher.chassisChanged());
    observed.table('NB_Global').onChange(() => {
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

  /** Resolves once Northbound has committed. The outbox rows are then deleted: a key that failed is retried from here. */
  async sync(keys: readonly Key[], outboxIds: readonly number[] = []): Promise<Failures> {
    const work = await this.comparison.planner.expand(keys);
    const failures = await this.#queue.submit(work);
    this.#ledger.delivered(outboxIds);
    return failures;
  }

  /** Takes its turns between batches, so that it never sees one half done. */
  plan(): Promise<PlanEntry[]> {
    return this.comparison.plan((keys) => this.compare(keys));
  }

  async compare(keys: readonly Key[]): Promise<PlanEntry[]> {
    return (await this.#queue.inSlices(keys, (slice) => this.comparison.compare(slice))).flat();
  }

  /** Repairs one page of keys, giving way to requests. */
  async repair(scope: RepairScope, after?: string): Promise<RepairReply> {
    const { keys, next } = await this.comparison.pager.page(scope, after);
    const page = await (scope === 'all' && this.#fence.reportsOnly ? this.#report(keys) : this.#repair(keys, scope));
    if (scope === 'all') this.#tally(page, after === undefined, next === null);
    return { next, checked: keys.length, ...page };
  }

  /** An operator's word: deletes orphans and lowers revisions too. */
  force(keys: readonly Key[]): Promise<Failures> {
    return this.#queue.submit(workOf(keys, 'operator'));
  }

  /** For an operator's reading or changing of a fact that lives only in Northbound. */
  betweenBatches<T>(
    job: (observed: Observed, write: (operations: readonly Operation[]) => Promise<void>) => T | Promise<T>,
  ): Promise<T> {
    return this.#queue.inBackground(async () => {
      this.comparison.northbound.assertReady();
      return job(this.comparison.observed, (operations) => this.#fence.transact(operations));
    });
  }

  /** Ends the report-only mode of an adopted cloud. */
  acceptFullRepair(): Promise<void> {
    return this.#queue.inBackground(() => this.#fence.acceptFullRepair());
  }

  /** Whether the error only means that this process lost Northbound, or its turn to write there. */
  isInterruption(error: unknown): boolean {
    return error instanceof Unavailable && error.dependency === NORTHBOUND.name;
  }

  async #takeOver(): Promise<void> {
    await this.#fence.claim(this.comparison.cloudIsEmpty);
    if (!this.#fence.intact) throw new Deposed();
    this.#queue.open();
    this.#ledger.start();
    this.#relay.start();
    this.#firstSweep.start();
    await this.intake.start();
  }

  async #stepDown(): Promise<void> {
    await Promise.all([
      this.intake.stop(),
      this.#relay.stop(),
      this.#firstSweep.stop(),
      this.#queue.close(new Deposed()),
    ]);
    await this.#ledger.stop();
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
    const suspects =
      scope === 'all'
        ? await this.#queue.sift(keys, (slice) => this.#writer.findsNoDifference(workOf(slice, cause)))
        : keys;
    const outcomes = await this.#queue.inSlices(suspects, (slice) => this.#writer.write(workOf(slice, cause)));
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

  #tally(
    { orphans, reported }: Pick<RepairReply, 'orphans' | 'reported'>,
    isFirstPage: boolean,
    isLastPage: boolean,
  ): void {
    const before = isFirstPage ? { orphan: 0, reported: 0 } : this.#unrepaired;
    const total = (this.#unrepaired = { orphan: before.orphan + orphans.length, reported: before.reported + reported });
    if (!isLastPage) return;
    for (const [reason, count] of Object.entries(total)) unrepairedKeys.set({ reason }, count);
    if (total.orphan + total.reported === 0) return;
    log.warn(
      total,
      'Northbound differs from SQL in ways that need an operator: "deuteron ovn sync" shows them, and --apply mends them',
    );
  }
}
