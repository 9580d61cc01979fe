import { identifier, sql, uncheckedQuery, type Compiled } from '@deuteron/platform/database';

/** The Alembic revisions of Neutron and VPNaaS 2026.2, by the table that records them. */
export const ALEMBIC_HEADS = {
  alembic_version: ['5c85685d616d', 'c7f8d9e0f1a2'],
  alembic_version_vpnaas: ['842256a43ce2', 'e50641731f1a'],
};

export type Heads = typeof ALEMBIC_HEADS;
export type Ask = (statement: Compiled<Record<string, string>>) => Promise<Record<string, string>[]>;

export async function hasColumn(ask: Ask, table: string, column: string): Promise<boolean> {
  const found = await ask(
    uncheckedQuery(sql`
    SELECT column_name FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name = ${table} AND column_name = ${column}`),
  );
  return found.length > 0;
}

/** The values of a column, or none where its table does not exist. */
export async function readColumn(ask: Ask, table: string, column: string): Promise<string[]> {
  if (!(await hasColumn(ask, table, column))) return [];
  const rows = await ask(uncheckedQuery(sql`SELECT ${identifier(column)} FROM ${identifier(table)} ORDER BY 1`));
  return rows.flatMap((row) => row[column] ?? []);
}

export async function readHeads(ask: Ask): Promise<Heads> {
  return {
    alembic_version: await readColumn(ask, 'alembic_version', 'version_num'),
    alembic_version_vpnaas: await readColumn(ask, 'alembic_version_vpnaas', 'version_num'),
  };
}
