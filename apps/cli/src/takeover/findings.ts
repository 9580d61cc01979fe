/** The read-only checks of whether a Neutron deployment can be taken over. */
import { TRANSLATION_OPTIONS } from '@deuteron/backends/ovn/translation';
import type { PlanEntry } from '@deuteron/bus';
import {
  describeWeakVpnPolicy,
  liveNeutronHosts,
  neutronTakesReports,
  pendingMigrations,
  readSchema,
  usesVpn,
  weakVpnPolicies,
  whyUnknown,
  type Ask,
} from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import { inspectApi, RestModule, tlsOf, withPasteFilters } from '@deuteron/platform/rest';
import { Health, isSelfExplanatory, RuntimeModule, type Config } from '@deuteron/platform/runtime';
import { DomainModule } from '@deuteron/plugins/registry';
import { backendModules } from '../backends.js';
import { usesOvn } from '../needed-services.js';
import { withDatabase } from './connections.js';
import { readPlan, summarise } from './plan.js';

/** A warning is a step of the takeover that is still to be taken; a failure stops it. */
export const VERDICTS = ['ok', 'warning', 'failure'] as const;

interface Outcome {
  verdict: (typeof VERDICTS)[number];
  details: string;
  plan?: PlanEntry[];
}

export interface Finding extends Outcome {
  check: string;
}

async function checkConfiguration(config: Config): Promise<Outcome> {
  if (usesOvn(config)) for (const options of TRANSLATION_OPTIONS) config.get(options);
  tlsOf(config);
  await inspectApi(
    RuntimeModule.of(withPasteFilters(config), new Health(), [DomainModule, RestModule, ...backendModules(config)]),
  );
  return { verdict: 'ok', details: 'Every plugin and driver that it names is provided.' };
}

async function checkSchema(config: Config, session: Session): Promise<Outcome> {
  const ask: Ask = (statement) => session.rows(statement);
  const { neutron, vpnaas } = await readSchema(ask);
  const projects = usesVpn(config) ? [neutron, vpnaas] : [neutron];
  const [unknown] = projects.flatMap((project) => whyUnknown(project) ?? []);
  if (unknown !== undefined) return { verdict: 'failure', details: unknown };
  if (neutron.heads.length === 0)
    return { verdict: 'failure', details: 'It has no Neutron schema. For a new cloud, run "deuteron db upgrade".' };
  const older = projects.filter(({ pending }) => pending.length > 0);
  if (older.length > 0) {
    const releases = older.map(({ history, release }) => `${history.project} ${release}`).join(' and ');
    const weak = older.includes(vpnaas) ? await weakVpnPolicies(ask) : [];
    const upgrade = `It is at ${releases}. "deuteron db upgrade" brings it to 2026.2, which is one-way.`;
    return { verdict: 'warning', details: [upgrade, ...weak.map(describeWeakVpnPolicy)].join('\n') };
  }
  if ((await pendingMigrations(ask)).length > 0)
    return { verdict: 'warning', details: 'It is at Neutron 2026.2. Run "deuteron db upgrade" to add our tables.' };
  return { verdict: 'ok', details: 'It is up to date.' };
}

async function checkWorkers(config: Config, session: Session): Promise<Outcome> {
  const hosts = await liveNeutronHosts(session);
  if (hosts.length === 0 && (await neutronTakesReports(session)))
    return { verdict: 'warning', details: 'It is taking the reports of agents. Stop it before starting Deuteron.' };
  if (hosts.length === 0 && !usesOvn(config))
    return { verdict: 'ok', details: 'It takes no reports of agents, which is all that shows of it without OVN.' };
  return hosts.length === 0
    ? { verdict: 'ok', details: 'None of its workers runs.' }
    : { verdict: 'warning', details: `It runs on ${hosts.join(', ')}. Stop it before starting Deuteron.` };
}

async function checkNorthbound(config: Config): Promise<Outcome> {
  if (!usesOvn(config)) return { verdict: 'ok', details: 'This cloud does not use it.' };
  const plan = await withDatabase(config, (db) => readPlan(config, db));
  return { verdict: plan.length === 0 ? 'ok' : 'warning', details: summarise(plan), plan };
}

async function attempt(check: string, run: () => Promise<Outcome>): Promise<Finding> {
  try {
    return { check, ...(await run()) };
  } catch (error) {
    if (!isSelfExplanatory(error)) throw error;
    return { check, verdict: 'failure', details: error.message };
  }
}

export async function examine(config: Config): Promise<Finding[]> {
  const inSql = (check: (session: Session) => Promise<Outcome>) => () =>
    withDatabase(config, (db) => db.autocommit(check));
  const configuration = await attempt('Configuration', () => checkConfiguration(config));
  const schema = await attempt(
    'Database',
    inSql((session) => checkSchema(config, session)),
  );
  // The other checks read its tables.
  if (schema.verdict === 'failure') return [configuration, schema];
  const workers = await attempt(
    'Neutron',
    inSql((session) => checkWorkers(config, session)),
  );
  const northbound = await attempt('OVN', () => checkNorthbound(config));
  return [configuration, schema, workers, northbound];
}
