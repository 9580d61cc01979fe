import { ALEMBIC_HEADS, readHeads, usesVpn } from '@deuteron/model';
import type { Config } from '@deuteron/platform/runtime';
import { SUBPROJECTS } from '../neutron-tools/subprojects.js';
import { withDatabase } from '../takeover/connections.js';

function tablesOf(subproject?: string) {
  return [...SUBPROJECTS].flatMap(([name, table]) => (name === (subproject ?? name) ? [table] : []));
}

function storedHeads(config: Config) {
  return withDatabase(config, (db) => db.autocommit((session) => readHeads((statement) => session.rows(statement))));
}

/** As Alembic prints them: scripts look for "(head)". */
export async function printRevisions(config: Config, subproject?: string): Promise<void> {
  const stored = await storedHeads(config);
  for (const table of tablesOf(subproject)) {
    for (const revision of stored[table])
      console.log(ALEMBIC_HEADS[table].includes(revision) ? `${revision} (head)` : revision);
  }
}

export async function isAtHeads(config: Config, subproject?: string): Promise<boolean> {
  const stored = await storedHeads(config);
  const tables = tablesOf(subproject ?? (usesVpn(config) ? undefined : 'neutron'));
  return tables.every((table) => ALEMBIC_HEADS[table].every((head) => stored[table].includes(head)));
}
