import { createDataSource, Database } from '@deuteron/platform/database';
import { messageOf, StartupError, type Config } from '@deuteron/platform/runtime';
import type { QueryRunner } from 'typeorm';
import type { Ask } from './heads.js';
import { MIGRATIONS } from './migrations/index.js';
import { readSchema, usesVpn, whyUnknown, type ProjectSchema } from './releases.js';
import { runningNeutron } from './running-neutron.js';
import { describeWeakVpnPolicy, weakVpnPolicies } from './weak-vpn-policies.js';

export interface UpgradeOptions {
  /** Upgrades VPNaaS's tables even if no VPN plugin is configured. */
  readonly withVpn?: boolean;
  readonly rewriteWeakVpnPolicies?: boolean;
  /** Hears of each step, in a sentence. */
  readonly report?: (line: string) => void;
}

async function assertNeutronIsStopped(config: Config): Promise<void> {
  const db = new Database(config);
  const running = await db
    .autocommit((session) => runningNeutron(session, config))
    .finally(() => db.onApplicationShutdown());
  if (running !== undefined) throw new StartupError(`nothing was changed. ${running}`);
}

async function checkVpnPolicies(ask: Ask, { rewriteWeakVpnPolicies, report }: UpgradeOptions): Promise<void> {
  const policies = await weakVpnPolicies(ask);
  for (const policy of policies) report?.(describeWeakVpnPolicy(policy));
  if (policies.length === 0 || rewriteWeakVpnPolicies) return;
  throw new StartupError(
    'nothing was changed. 2026.2 has no sha1 or 3des, so the VPN policies listed above would be rewritten, and their ' +
      'tunnels would stay down until the peers are changed too. Replace those policies, or pass --rewrite-weak-vpn-policies',
  );
}

/** A revision is recorded only once it is complete, so the next run repeats one that was interrupted. */
async function applyPending(runner: QueryRunner, schema: ProjectSchema, { report }: UpgradeOptions): Promise<void> {
  const { project, table, contractHead } = schema.history;
  for (const { id, summary, apply } of schema.pending) {
    await apply(runner).catch((error: unknown) => {
      throw new StartupError(
        `${project}'s revision ${id} failed, and the next run starts with it: ${messageOf(error)}`,
      );
    });
    await runner.query(`UPDATE ${table} SET version_num = ? WHERE version_num <> ?`, [id, contractHead]);
    report?.(`Applied ${project}'s revision ${id}: ${summary}`);
  }
}

async function upgradeOlderRelease(config: Config, runner: QueryRunner, options: UpgradeOptions): Promise<void> {
  const ask: Ask = (statement) => runner.query(statement.text);
  const { neutron, vpnaas } = await readSchema(ask);
  const projects = options.withVpn || usesVpn(config) ? [neutron, vpnaas] : [neutron];
  const [unknown] = projects.flatMap((project) => whyUnknown(project) ?? []);
  if (unknown !== undefined) throw new StartupError(unknown);
  const older = projects.filter(({ pending }) => pending.length > 0);
  if (older.length === 0) return;

  await assertNeutronIsStopped(config);
  if (older.includes(vpnaas)) await checkVpnPolicies(ask, options);
  const releases = older.map(({ history, release }) => `${history.project} ${release}`).join(' and ');
  options.report?.(`Upgrading from ${releases} to 2026.2. This is one-way: only a backup restores the older schema.`);
  for (const project of older) await applyPending(runner, project, options);
}

/** Creates Neutron's schema, or brings that of a release since 2024.1 to 2026.2, and adds our tables. */
export async function upgradeSchema(config: Config, options: UpgradeOptions = {}): Promise<void> {
  const source = await createDataSource(config, MIGRATIONS);
  await source.initialize().catch((error: unknown) => {
    throw new StartupError(`cannot open the database of [database] connection: ${(error as Error).message}`);
  });
  try {
    const runner = source.createQueryRunner();
    await upgradeOlderRelease(config, runner, options).finally(() => runner.release());
    for (const { name } of await source.runMigrations({ transaction: 'none' })) options.report?.(`Applied ${name}`);
  } finally {
    await source.destroy();
  }
}
