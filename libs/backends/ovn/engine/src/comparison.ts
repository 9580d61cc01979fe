import type { PlanEntry } from '@deuteron/bus';
import { openNorthbound } from '@deuteron/ovn-schema';
import type { Database } from '@deuteron/platform/database';
import type { Config } from '@deuteron/platform/runtime';
import type { Catalog } from './catalog.js';
import { ChassisDirectory } from './chassis.js';
import { workOf, type Key } from './keys.js';
import { Observed, type NorthboundClient } from './observed.js';
import { Pager } from './pages.js';
import { Planner } from './planner.js';
import { describe } from './report.js';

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
    const plan = await this.planner.plan(workOf(keys, 'sweep'));
    this.northbound.assertReady();
    return describe(plan, keys, this.observed);
  }

  /** The whole difference between SQL and Northbound. `compare` may hold each page back for a better moment. */
  async plan(compare = (keys: readonly Key[]) => this.compare(keys)): Promise<PlanEntry[]> {
    const entries: PlanEntry[] = [];
    for (let after: string | null = ''; after !== null;) {
      const { keys, next } = await this.pager.page('all', after);
      entries.push(...(await compare(keys)));
      after = next;
    }
    return entries;
  }
}
