import { setTimeout as sleep } from 'node:timers/promises';
import { Database, DatabaseModule, type Session } from '@deuteron/platform/database';
import { Config, createLogger, StartupError, Unavailable } from '@deuteron/platform/runtime';
import { Global, Module, type OnModuleInit } from '@nestjs/common';
import { repairPortLabels } from '../addressing/label-repair.js';
import { readColumn, type Ask } from './heads.js';
import { MIGRATIONS } from './migrations/index.js';
import { readSchema, usesVpn, whyUnusable } from './releases.js';
import { runningNeutron } from './running-neutron.js';

const log = createLogger('schema');

export async function pendingMigrations(ask: Ask): Promise<string[]> {
  const applied = await readColumn(ask, 'deuteron_migrations', 'name');
  return MIGRATIONS.map(({ name }) => name).filter((name) => !applied.includes(name));
}

/** Why nothing may write to this database, if that is so. VPNaaS's release matters only to those who serve VPNs. */
export async function obstacleToStart(session: Session, config: Config): Promise<string | undefined> {
  const ask: Ask = (statement) => session.rows(statement);
  const { neutron, vpnaas } = await readSchema(ask);
  const unusable = whyUnusable(neutron) ?? (usesVpn(config) ? whyUnusable(vpnaas) : undefined);
  if (unusable !== undefined) return unusable;
  if ((await pendingMigrations(ask)).length > 0) return 'the database is not up to date: run "deuteron db upgrade"';
  return runningNeutron(session, config);
}

/** Provides `Database`, and holds a service's start back until the database is known to be fit for it. */
@Global()
@Module({ imports: [DatabaseModule] })
export class ModelModule implements OnModuleInit {
  constructor(
    private readonly db: Database,
    private readonly config: Config,
  ) {}

  async onModuleInit(): Promise<void> {
    for (;;) {
      try {
        const obstacle = await this.db.autocommit((session) => obstacleToStart(session, this.config));
        if (obstacle !== undefined) throw new StartupError(obstacle);
        await repairPortLabels(this.db);
        return;
      } catch (error) {
        if (!(error instanceof Unavailable)) throw error;
        log.warn(`waiting for the database: ${error.message}`);
        await sleep(1000);
      }
    }
  }
}
