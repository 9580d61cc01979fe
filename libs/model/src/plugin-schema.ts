/** The tables of a plugin that is a project of its own in OpenStack, with its own Alembic history. */
export interface PluginSchema {
  /** As `neutron-db-manage --subproject` names it. */
  readonly subproject: string;
  readonly versionTable: string;
  /** The Alembic revisions of 2026.2, sorted. */
  readonly heads: readonly string[];
  /** What stands in the brackets of each table's `CREATE TABLE`. A table follows those that it refers to. */
  readonly tables: Readonly<Record<string, string>>;
}

/** DDL cannot be rolled back, so the heads are written last, and an interrupted run is simply repeated. */
export function statementsToCreate({ versionTable, heads, tables }: PluginSchema, collation: string): string {
  const all = { ...tables, [versionTable]: 'version_num varchar(32) NOT NULL, PRIMARY KEY (version_num)' };
  const creations = Object.entries(all).map(
    ([name, body]) => `CREATE TABLE IF NOT EXISTS ${name} (${body}) ENGINE=InnoDB COLLATE=${collation};`,
  );
  const rows = heads.map((head) => `('${head}')`);
  return [...creations, `INSERT IGNORE INTO ${versionTable} VALUES ${rows.join(', ')};`].join('\n');
}
