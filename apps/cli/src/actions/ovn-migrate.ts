import {
  applyMigration,
  planMigration,
  Writers,
  type MigrationPlan,
  type PlanContext,
} from '@deuteron/backends/ovn/migration';
import { BackendsModule } from '@deuteron/core/backends';
import { SegmentTypes } from '@deuteron/core/networks';
import { MechanismOptions, OVS_DRIVER, readServiceProcesses } from '@deuteron/model';
import type { Database } from '@deuteron/platform/database';
import { ApiError } from '@deuteron/platform/rest';
import { createContext, Health, RuntimeModule, StartupError, type Config } from '@deuteron/platform/runtime';
import { DomainModule } from '@deuteron/plugins/registry';
import { backendsOf } from '../backends.js';
import { usesOvn } from '../needed-services.js';
import { assertWritable, withComparison, withDatabase } from '../takeover/connections.js';
import { syncOvn } from './ovn-sync.js';

export interface MigrateFlags {
  apply?: boolean;
  allowNewVpnAddresses?: boolean;
  maxDeletions: number;
}

const LABELS = { changes: 'change', warnings: 'warning', blockers: 'blocker' } as const;

function print(plan: MigrationPlan): void {
  for (const sort of ['changes', 'warnings', 'blockers'] as const) {
    for (const { text, objects } of plan[sort]) {
      console.log(`${LABELS[sort]}: ${text} (${objects.length})`);
      for (const object of objects) console.log(`  ${object}`);
    }
  }
  if (plan.changes.length === 0) console.log('The database has nothing of Open vSwitch to migrate.');
}

function assertUnblocked({ blockers }: MigrationPlan): void {
  if (blockers.length > 0)
    throw new StartupError(`nothing was changed. ${blockers.map(({ text }) => text).join('. ')}`);
}

/** There is no way back, so OVN must be known to answer before the database changes. */
async function assertReady(config: Config, db: Database): Promise<void> {
  await assertWritable(config, db);
  if ((await db.autocommit(readServiceProcesses)).length > 0)
    throw new StartupError('Deuteron still runs on this cloud: stop its services on every host first');
  await withComparison(config, db, () => Promise.resolve());
}

async function migrateDatabase(db: Database, context: PlanContext): Promise<void> {
  const backends = backendsOf(context.config);
  const modules = [DomainModule, BackendsModule.of(backends), ...backends.modules];
  const app = await createContext(RuntimeModule.of(context.config, new Health(), modules));
  try {
    assertUnblocked(await db.transaction('migrate_to_ovn', (tx) => applyMigration(tx, context, new Writers(app))));
  } catch (error) {
    throw error instanceof ApiError ? new StartupError(`nothing was changed. ${error.message}`) : error;
  } finally {
    await app.close();
  }
}

/** Resolves to the exit code. */
export async function migrateToOvn(config: Config, flags: MigrateFlags): Promise<number> {
  if (!usesOvn(config) || config.get(MechanismOptions).mechanism_drivers.includes(OVS_DRIVER)) {
    throw new StartupError(
      'a migration needs the configuration that the cloud will have afterwards, ' +
        `with ovn and without ${OVS_DRIVER} in [ml2] mechanism_drivers`,
    );
  }
  const backends = backendsOf(config);
  const context = {
    config,
    segmentTypes: new SegmentTypes(config, backends),
    servedPlugins: backends.servicePlugins.chosen.map(({ plugin }) => plugin),
    allowsNewVpnAddresses: flags.allowNewVpnAddresses === true,
  };
  await withDatabase(config, async (db) => {
    const plan = await db.snapshot((session) => planMigration(session, context));
    print(plan);
    assertUnblocked(plan);
    if (!flags.apply || plan.changes.length === 0) return;
    await assertReady(config, db);
    await migrateDatabase(db, context);
    console.log('\nThe database is migrated. If what follows fails, run "deuteron ovn sync --apply".\n');
  });
  return flags.apply ? syncOvn(config, { apply: true, maxDeletions: flags.maxDeletions }) : 0;
}
