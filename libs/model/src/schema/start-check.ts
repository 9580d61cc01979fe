import { setTimeout as sleep } from 'node:timers/promises';
import { Database, DatabaseModule, sql, type Session } from '@deuteron/platform/database';
import { Config, createLogger, StartupError, Unavailable } from '@deuteron/platform/runtime';
import { Global, Module, type OnModuleInit } from '@nestjs/common';
import { repairPortLabels } from '../addressing/label-repair.js';
import { selectFrom } from '../query.js';
import { NEUTRON_TAKES_REPORTS, neutronTakesReports } from './agent-reports.js';
import { readColumn, type Ask } from './heads.js';
import { MIGRATIONS } from './migrations/index.js';
import { readSchema, usesVpn, whyUnusable } from './releases.js';

const log = createLogger('schema');

/** Neutron's workers touch their rows twice within this time, and count each other dead after it. */
const HASH_RING_TIMEOUT_S = 60;

export async function liveNeutronHosts(session: Session): Promise<string[]> {
  const rows = await session.rows(
    selectFrom('ovn_hash_ring')
      .select('hostname')
      .distinct()
      .where('updated_at', '>', sql<string>`NOW() - INTERVAL ${HASH_RING_TIMEOUT_S} SECOND`),
  );
  return rows.map(({ hostname }) => hostname);
}

export async function pendingMigrations(ask: Ask): Promise<string[]> {
  const applied = await readColumn(ask, 'deuteron_migrations', 'name');
  return MIGRATIONS.map(({ name }) => name).filter((name) => !applied.includes(name));
}

/** What shows that Neutron still runs on this database, if anything does. */
export async function runningNeutron(session: Session): Promise<string | undefined> {
  const hosts = await liveNeutronHosts(session);
  if (hosts.length === 0) return (await neutronTakesReports(session)) ? NEUTRON_TAKES_REPORTS : undefined;
  return `Neutron still runs on this database, from ${hosts.join(', ')}: stop it, and allow ${HASH_RING_TIMEOUT_S} s for its ovn_hash_ring rows to age`;
}

/** Why nothing may write to this database, if that is so. VPNaaS's release matters only to those who serve VPNs. */
export async function obstacleToStart(session: Session, servesVpn = false): Promise<string | undefined> {
  const ask: Ask = (statement) => session.rows(statement);
  const { neutron, vpnaas } = await readSchema(ask);
  const unusable = whyUnusable(neutron) ?? (servesVpn ? whyUnusable(vpnaas) : undefined);
  if (unusable !== undefined) return unusable;
  if ((await pendingMigrations(ask)).length > 0) return 'the database is not up to date: run "deuteron db upgrade"';
  return runningNeutron(session);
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
        const obstacle = await this.db.autocommit((session) => obstacleToStart(session, usesVpn(this.config)));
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
