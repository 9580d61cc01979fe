// Writes the table descriptions that row types derive from. Run it on the newest supported OVN:
//   node tools/generate-ovsdb-schemas.js [/usr/share]
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';

const SOURCES = {
  northbound: 'ovn/ovn-nb.ovsschema',
  southbound: 'ovn/ovn-sb.ovsschema',
  vswitch: 'openvswitch/vswitch.ovsschema',
};

const atomType = (atom) => atom.type ?? atom;

function columnType({ type }) {
  if (typeof type === 'string') return type;
  const { key, value, min = 1, max = 1 } = type;
  if (value) return `${atomType(key)}->${atomType(value)}`;
  if (max !== 1) return `${atomType(key)}[]`;
  return min === 0 ? `${atomType(key)}?` : atomType(key);
}

function mapSorted(record, convert) {
  const names = Object.keys(record).sort();
  return Object.fromEntries(names.map((name) => [name, convert(record[name])]));
}

function render(constant, { name, version, tables }) {
  const described = { name, tables: mapSorted(tables, ({ columns }) => mapSorted(columns, columnType)) };
  return `// Generated from ${name} ${version} by tools/generate-ovsdb-schemas.js. Do not edit.
    import type { DatabaseSchema } from '@deuteron/platform/ovsdb';

    export const ${constant} = ${JSON.stringify(described)} as const satisfies DatabaseSchema;`;
}

const share = process.argv[2] ?? '/usr/share';
for (const [name, source] of Object.entries(SOURCES)) {
  const schema = JSON.parse(await readFile(join(share, source), 'utf8'));
  const filepath = join(import.meta.dirname, '../libs/ovn-schema/src', `${name}.generated.ts`);
  const style = await resolveConfig(filepath);
  await writeFile(filepath, await format(render(name.toUpperCase(), schema), { ...style, filepath }));
}
