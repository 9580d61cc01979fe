import { identifier, sql, uncheckedQuery, type Compiled } from '@deuteron/platform/database';

/** The Alembic revisions of Neutron and VPNaaS 2026.2, by the table that records them. */
export const ALEMBIC_HEADS = {
  alembic_version: ['5c85685d616d', 'c7f8d9e0f1a2'],
  alembic_version_vpnaas: ['842256a43ce2', 'e50641731f1a'],
};

export type Heads = typeof ALEMBIC_HEADS;
export type Ask = (statement: Compiled<Record<string, string>>) => Promise<Record<string, string>[]>;

/** The values of a column, or none where its table does not exist. */
export async function readColumn(ask: Ask, table: string, column: string): Promise<string[]> {
  const found = await ask(
    uncheckedQuery(sql`
    SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = ${table}`),
  );
  if (found.length === 0) return [];
  const rows = await ask(uncheckedQuery(sql`SELECT ${identifier(column)} FROM ${identifier(table)} ORDER BY 1`));
  return rows.flatMap((row) => row[column] ?? []);
}

export async function readHeads(ask: Ask): Promise<Heads> {
  return {
    alembic_version: await readColumn(ask, 'alembic_version', 'version_num'),
    alembic_version_vpnaas: await readColumn(ask, 'alembic_version_vpnaas', 'version_num'),
  };
}

/** Why the database belongs to another release of Neutron. One that has no heads yet is not foreign. */
export function foreignHeads(heads: Heads): string | undefined {
  for (const table of ['alembic_version', 'alembic_version_vpnaas'] as const) {
    const [found, expected] = [heads[table].join(', '), ALEMBIC_HEADS[table].join(', ')];
    if (found !== '' && found !== expected) {
      return `the database's ${table} holds ${found}, not ${expected}: bring it to Neutron 2026.2 with Neutron's own "neutron-db-manage upgrade heads" first`;
    }
  }
  return undefined;
}
