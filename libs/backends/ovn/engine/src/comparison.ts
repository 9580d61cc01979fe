import { setImmediate as nextTick } from 'node:timers/promises';
import type { PlanEntry } from '@deuteron/bus';
import { openNorthbound } from '@deuteron/ovn-schema';
import type { Database } from '@deuteron/platform/database';
import { messageOf, type Config } from '@deuteron/platform/runtime';
import type { Catalog } from './catalog.js';
import { ChassisDirectory } from './chassis.js';
import { workOf, type Key } from './keys.js';
import { Leftovers } from './leftovers.js';
import { Observed, type NorthboundClient } from './observed.js';
import { Pager } from './pages.js';
import { Planner } from './planner.js';
import { describe, describeEdit } from './report.js';

interface ComparedBatch {
  readonly entries: PlanEntry[];
  readonly left: readonly Key[];
}

/** The half of the translator that only reads. By itself it can inspect a cloud that something else is running. */
export class Comparison {
  readonly northbound: NorthboundClient;
  readonly chassis: ChassisDirectory;
  readonly observed: Observed;
  readonly planner: Planner;
  readonly pager: Pager;

  constructor(
    config: Config,
    db: Pick<Database, 'snapshot'>,
    readonly catalog: Catalog,
  ) {
    this.northbound = openNorthbound(config, catalog.monitor());
    this.chassis = new ChassisDirectory(config);
    this.observed = new Observed(this.northbound, this.chassis, catalog);
    this.planner = new Planner(db, config, catalog, this.observed);
    this.pager = new Pager(db, catalog, this.observed);
  }

  start(): this {
    this.northbound.start();
    this.chassis.client.start();
    return this;
  }

  async whenReady(timeoutMs: number): Promise<void> {
    await Promise.all([this.northbound.whenReady(timeoutMs), this.chassis.client.whenReady(timeoutMs)]);
  }

  async stop(): Promise<void> {
    await Promise.all([this.northbound.stop(), this.chassis.client.stop()]);
  }

  /** Whether Northbound has no rows of any object. */
  get cloudIsEmpty(): boolean {
    const objectRows = this.catalog.kinds
      .filter(({ source }) => typeof source === 'string')
      .flatMap((kind) => this.catalog.rowsOf(kind));
    return objectRows.every((rows) => Iterator.from(this.observed.owners(rows)).next().done);
  }

  async compare(keys: readonly Key[]): Promise<PlanEntry[]> {
    return this.finish([await this.compareBatch(keys)]);
  }

  /** Compares as many of the keys as one batch takes. `finish` compares the rest. */
  async compareBatch(keys: readonly Key[]): Promise<ComparedBatch> {
    const leftovers = new Leftovers();
    const plan = await this.planner.plan(workOf(keys, 'sweep'), leftovers);
    this.northbound.assertReady();
    const planned = new Set(plan.goals.map(({ key }) => key));
    const left = keys.filter((key) => leftovers.separate.has(key) && !planned.has(key));
    return { entries: describe(plan, keys, this.observed), left };
  }

  async finish(batches: readonly ComparedBatch[]): Promise<PlanEntry[]> {
    const parts = batches.map(({ entries }) => entries);
    for (const key of batches.flatMap(({ left }) => left)) parts.push(await this.compareLarge(key));
    return parts.flat();
  }

  /** The whole difference between SQL and Northbound. `compare` may hold each page back for a better moment. */
  async plan(compare = (keys: readonly Key[]) => this.compare(keys)): Promise<PlanEntry[]> {
    const pages: PlanEntry[][] = [];
    for (let after: string | null = ''; after !== null;) {
      const { keys, next } = await this.pager.page('all', after);
      pages.push(await compare(keys));
      after = next;
    }
    return pages.flat();
  }

  private async compareLarge(key: Key): Promise<PlanEntry[]> {
    const { large, isOrphan } = await this.planner.readLarge(key, 'sweep');
    const entries: PlanEntry[] = [];
    const failures = new Map<Key, string>();
    try {
      const steps = large.compare((edit) => entries.push(describeEdit(edit, this.observed)));
      while (!isOrphan && !steps.next().done) await nextTick();
    } catch (error) {
      failures.set(key, messageOf(error));
    }
    this.northbound.assertReady();
    if (!isOrphan && failures.size === 0) return entries;
    return describe({ edits: [], failures, orphans: isOrphan ? [large.target] : [] }, [key], this.observed);
  }
}
