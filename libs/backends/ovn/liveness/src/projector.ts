import { isDeepStrictEqual } from 'node:util';
import { alignSegmentHosts, CHASSIS_PROJECTION, ChassisRow, OvnAgentRow, ProjectionRow } from '@deuteron/model';
import { sql, type Database, type Transaction } from '@deuteron/platform/database';
import { allNamed, createLogger } from '@deuteron/platform/runtime';
import { survey, type Observation, type Survey } from './survey.js';

const log = createLogger('liveness');

/** Makes SQL match a survey of Southbound. It compares with SQL every time, so it also repairs what others did there. */
export class Projector {
  private lastRun: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly db: Database,
    private readonly observe: () => Observation,
  ) {}

  /** Runs one at a time, so that an older view never overwrites a newer one. */
  project(): Promise<void> {
    const run = this.lastRun.then(async () => {
      const { before, after } = await this.db.transaction('project_chassis', (tx) => this.write(tx));
      report(before.agents, after.agents);
    });
    this.lastRun = run.catch(() => undefined);
    return run;
  }

  private async write(tx: Transaction): Promise<{ before: Survey; after: Survey }> {
    const { chassis, agents, projected } = await allNamed({
      chassis: tx.find(ChassisRow),
      agents: tx.find(OvnAgentRow),
      projected: tx.findOne(ProjectionRow, CHASSIS_PROJECTION),
    });
    const after = survey(this.observe(), agents);
    const present = new Set(after.chassis.map(({ name }) => name));
    const gone = chassis.map(({ name }) => name).filter((name) => !present.has(name));
    const changedChassis = changed(chassis, after.chassis, 'name');
    await Promise.all([
      tx.delete(ChassisRow, { name: gone }),
      tx.upsert(ChassisRow, changedChassis),
      tx.upsert(OvnAgentRow, changed(agents, after.agents, 'id')),
      tx.upsert(ProjectionRow, projected ? [] : [CHASSIS_PROJECTION]),
    ]);
    if (gone.length > 0 || changedChassis.length > 0) await alignSegmentHosts(tx, sql`TRUE`);
    return { before: { chassis, agents }, after };
  }
}

function changed<Row extends object>(stored: readonly Row[], wanted: readonly Row[], key: keyof Row): Row[] {
  const before = new Map(stored.map((row) => [row[key], { ...row }]));
  return wanted.filter((row) => !isDeepStrictEqual(before.get(row[key]), row));
}

function report(before: readonly OvnAgentRow[], after: readonly OvnAgentRow[]): void {
  const wasAlive = new Map(before.map(({ id, alive }) => [id, alive]));
  for (const { id, agent_type, host, alive } of after) {
    if (wasAlive.get(id) === alive) continue;
    log[alive ? 'info' : 'warn']({ agent_id: id }, `${agent_type} on ${host} is ${alive ? 'alive' : 'dead'}`);
  }
}
