/** Makes parts of the 2026.2 schema in a database that Neutron created. */
import type { QueryRunner } from 'typeorm';
import { NEUTRON_TABLES } from './migrations/neutron-tables.js';

function definitionOf(table: string): string {
  const found = new RegExp(`^CREATE TABLE IF NOT EXISTS ${table} \\([^;]+;`, 'm').exec(NEUTRON_TABLES);
  if (!found) throw new TypeError(`Neutron has no table ${table}`);
  return found[0];
}

/** The column's name and type, as `ALTER TABLE` takes them. */
export function columnOf(table: string, column: string): string {
  const found = new RegExp(`^  (${column} .+?),?$`, 'm').exec(definitionOf(table));
  if (!found?.[1]) throw new TypeError(`Neutron's ${table} has no column ${column}`);
  return found[1];
}

/**
 * Creates those that are missing, of the named tables or of all. A foreign key needs the same collation on both sides,
 * and Neutron's tables have whichever was the server's default when they were made.
 */
export async function createTables(runner: QueryRunner, tables?: readonly string[]): Promise<void> {
  const [ports] = (await runner.query(
    `SELECT character_set_name AS character_set, collation_name AS sort_order FROM information_schema.columns
     WHERE table_schema = DATABASE() AND table_name = 'ports' AND column_name = 'id'`,
  )) as { character_set: string; sort_order: string }[];
  const statements = tables?.map(definitionOf).join('\n') ?? NEUTRON_TABLES;
  const matching = ports
    ? statements.replaceAll(
        'CHARSET=utf8mb3 COLLATE=utf8mb3_general_ci',
        `CHARSET=${ports.character_set} COLLATE=${ports.sort_order}`,
      )
    : statements;
  await runner.query(`SET foreign_key_checks = 0; ${matching} SET foreign_key_checks = 1`);
}
