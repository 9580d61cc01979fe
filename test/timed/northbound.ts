// Northbound as a whole: its content without UUIDs, and its loss.
import { rm } from 'node:fs/promises';
import { run, type TestCloud } from '@deuteron/testing';

const SCHEMA = '/usr/share/ovn/ovn-nb.ovsschema';

/** What a rebuild cannot know, because it lives only in OVN or is northd's: columns, and keys of maps. */
const OBSERVED = {
  ACL: ['name', 'label'],
  BFD: ['status'],
  DHCP_Options: ['options:server_mac'],
  HA_Chassis: ['priority'],
  Logical_Router: ['options:chassis'],
  Logical_Switch_Port: ['up'],
  NAT: ['external_mac'],
};

async function allRows(cloud: TestCloud) {
  const names = await run('ovsdb-client', ['--no-headings', 'list-tables', cloud.servers.northbound.remote]);
  const tables = names.split(/\s+/).filter((table) => table && table !== 'NB_Global');
  const rows = await Promise.all(tables.map((table) => cloud.northbound.rows(table)));
  return tables.flatMap((table, index) => rows[index].map((row) => ({ table, row })));
}

function withoutObserved(table: string, { ...columns }) {
  const unknowable = ['_uuid', '_version', ...(OBSERVED[table] ?? [])];
  for (const [column, key] of unknowable.map((fact) => fact.split(':'))) {
    if (key) delete columns[column][key];
    else delete columns[column];
  }
  // A DHCPv6 server is known by a MAC as well.
  if (table === 'DHCP_Options' && columns.cidr.includes(':')) delete columns.options.server_id;
  // An ACL keeps the marks of a log that has been disabled, which do nothing.
  if (table === 'ACL' && !columns.log) Object.assign(columns, { meter: null, severity: null, options: {} });
  return columns;
}

/** A sorted line for each row but `NB_Global`. A reference shows the name of its row, or else its content. */
export async function contentOf(cloud: TestCloud): Promise<string[]> {
  const rows = new Map(
    (await allRows(cloud)).map(({ table, row }) => [row._uuid, { table, row: withoutObserved(table, row) }]),
  );
  const show = (value) => {
    if (Array.isArray(value)) return `[${value.map(show).sort().join(' ')}]`;
    if (rows.has(value)) return rows.get(value).row.name || describe(rows.get(value));
    return value && typeof value === 'object' ? show(Object.entries(value).map((pair) => pair.join('='))) : value;
  };
  const describe = ({ table, row }) => {
    const columns = Object.entries(row).map(([column, value]) => `${column}=${show(value)}`);
    return `${table}(${columns.filter((column) => !/=(\[\]|null|)$/.test(column)).sort()})`;
  };
  return Array.from(rows.values(), describe).sort();
}

/** Like `toEqual`, but shows only the lines that differ. */
export function expectSameContent(actual: string[], expected: string[]): void {
  const without = (lines: string[], others: string[]) => lines.filter((line) => !others.includes(line));
  expect(without(actual, expected)).toEqual(without(expected, actual));
  expect(actual).toEqual(expected);
}

/** Resolves when the server is back, with a new file. */
export function loseNorthbound(cloud: TestCloud): Promise<unknown> {
  const server = cloud.servers.northbound;
  return server.whileKilled(async () => {
    await rm(server.file);
    await run('ovsdb-tool', ['create', server.file, SCHEMA]);
  });
}
