import {
  describeWeakVpnPolicy,
  pendingMigrations,
  hasPluginTables,
  readSchema,
  usesVpn,
  weakVpnPolicies,
  whyUnknown,
  type Ask,
} from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import { messageOf, type Config } from '@deuteron/platform/runtime';
import { schemasFor } from '@deuteron/plugins/registry';
import { ok, type Outcome } from './outcome.js';

export async function checkSchema(config: Config, session: Session): Promise<Outcome> {
  const ask: Ask = (statement) => session.rows(statement);
  const { neutron, vpnaas } = await readSchema(ask);
  const projects = usesVpn(config) ? [neutron, vpnaas] : [neutron];
  const plugins = await Promise.allSettled(schemasFor(config).map((schema) => hasPluginTables(session, schema)));
  const unknown = [
    ...projects.flatMap((project) => whyUnknown(project) ?? []),
    ...plugins.flatMap((tables) => (tables.status === 'rejected' ? messageOf(tables.reason) : [])),
  ];
  if (unknown.length > 0) return { verdict: 'failure', details: unknown.join('; ') };
  if (neutron.heads.length === 0)
    return { verdict: 'failure', details: 'It has no Neutron schema. For a new cloud, run "deuteron db upgrade".' };
  const older = projects.filter(({ pending }) => pending.length > 0);
  if (older.length > 0) {
    const releases = older.map(({ history, release }) => `${history.project} ${release}`).join(' and ');
    const weak = older.includes(vpnaas) ? await weakVpnPolicies(ask) : [];
    const details = `It is at ${releases}. "deuteron db upgrade" brings it to 2026.2, which is one-way.`;
    return { verdict: 'warning', details, items: weak.map(describeWeakVpnPolicy) };
  }
  const lacksPluginTables = plugins.some((tables) => tables.status === 'fulfilled' && !tables.value);
  if (lacksPluginTables || (await pendingMigrations(ask)).length > 0)
    return {
      verdict: 'warning',
      details: 'It is at Neutron 2026.2. Run "deuteron db upgrade" to add the missing tables.',
    };
  return ok('It is up to date.');
}
