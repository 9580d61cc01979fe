/** Which release a database belongs to, and what lies between it and 2026.2. This only reads. */
import { ListOption, Section, type Config } from '@deuteron/platform/runtime';
import { readHeads, type Ask } from './heads.js';
import { NEUTRON_HISTORY, VPNAAS_HISTORY, type History, type Revision } from './revisions.js';

@Section('DEFAULT')
class ServicePluginOptions {
  @ListOption('The service plugins to turn on.')
  service_plugins: string[] = [];
}

/** Every name of a VPN plugin, short or as a Python class, has the project's name in it. */
export function usesVpn(config: Config): boolean {
  return config.get(ServicePluginOptions).service_plugins.some((name) => name.includes('vpnaas'));
}

export interface ProjectSchema {
  readonly history: History;
  /** None if the project's tables were never made. */
  readonly heads: readonly string[];
  /** The last release whose revisions it has in full. None if it has no heads, or unknown ones. */
  readonly release?: string;
  readonly pending: readonly Revision[];
}

function projectSchemaOf(history: History, heads: readonly string[]): ProjectSchema {
  const { contractHead, oldest, revisions } = history;
  const all = [oldest, ...revisions];
  const at = all.findIndex(({ id }) => heads.includes(id));
  if (at < 0 || heads.length !== 2 || !heads.includes(contractHead)) return { history, heads, pending: [] };
  const release = all.slice(0, at + 1).findLast(({ completes }) => completes !== undefined)?.completes;
  return { history, heads, release, pending: revisions.slice(at) };
}

export async function readSchema(ask: Ask): Promise<{ neutron: ProjectSchema; vpnaas: ProjectSchema }> {
  const heads = await readHeads(ask);
  return {
    neutron: projectSchemaOf(NEUTRON_HISTORY, heads.alembic_version),
    vpnaas: projectSchemaOf(VPNAAS_HISTORY, heads.alembic_version_vpnaas),
  };
}

/** Why "db upgrade" cannot bring the project's tables to 2026.2, if that is so. */
export function whyUnknown({ history, heads, release }: ProjectSchema): string | undefined {
  if (heads.length === 0 || release !== undefined) return undefined;
  const { table, project, oldest } = history;
  return (
    `the database's ${table} holds ${heads.join(', ')}, which no release of ${project} from ${oldest.completes} to 2026.2 has: ` +
    `if it is older, first bring it to ${oldest.completes} with Neutron's own "neutron-db-manage upgrade heads"`
  );
}

/** Why no service can use the project's tables as they are, if that is so. */
export function whyUnusable(schema: ProjectSchema): string | undefined {
  const { history, release, pending } = schema;
  if (pending.length === 0) return whyUnknown(schema);
  return `the database is at ${history.project} ${release}: stop Neutron, and run "deuteron db upgrade"`;
}
