import { Linter } from 'eslint';
import { sqlNames } from './sql-names.js';

const config = { plugins: { local: { rules: { sqlNames } } }, rules: { 'local/sqlNames': 'error' } } as const;
const faultsIn = (source) => new Linter().verify(source, config).map(({ message }) => message);

it.each([
  'sql`SELECT p.mac_address FROM ports p JOIN networks ON networks.id = p.network_id`',
  "sql`name = 'no such word' AND mtu > ${least}`",
  "selectFrom('subnets as s').where(sql`s.enable_dhcp`)",
  'new Listing({ entity: PortRow,\n visible: () => [sql`t.mac_address = sa.description`] })',
  "sql`SELECT offer.word FROM JSON_TABLE(${words}, '$[*]' COLUMNS (word ${TYPE} PATH '$')) offer`",
  'sql`INSERT INTO deuteron_guards (name, turn) VALUES (${name}, 0) ON DUPLICATE KEY UPDATE turn = turn + 1`',
  'sql`SELECT table_name FROM information_schema.tables`',
  'sql`project_id = BINARY ${id} AND device_owner NOT IN (BINARY ${owners})`',
  'sql`${id} = project_id AND dpd_action = ${action} AND project_id IS NULL`',
  'sql`UPDATE ports SET name = ${name}, device_id = ${device} WHERE id = ${id}`',
])('accepts %s', (source) => {
  expect(faultsIn(source)).toEqual([]);
});

it.each([
  ['sql`SELECT id FROM portz`', '"portz" is no table'],
  ['sql`SELECT id FROM cidr`', '"cidr" is no table'],
  ['sql`mac_adress = ${mac}`', '"mac_adress" is no column here'],
  ['sql`UPDATE ports SET mtu = 1500`', '"mtu" is no column here'],
  ['sql`SELECT p.mtu FROM ports p`; sql`SELECT p.mtu FROM networks p`', 'p has no "mtu"'],
  ["selectFrom('subnets as s').where(sql`s.mtu`)", 's has no "mtu"'],
  ['new Listing({ entity: PortRow,\n visible: () => [sql`t.mtu`] })', 't has no "mtu"'],
  ["selectFrom('subnets as s').where(storedFlag('subnet', 'enable_dhcp'))", '"subnet" is no table, and no alias'],
  ['sql`ports.project_id = ${id}`', 'project_id is compared exactly'],
  ["sql`device_owner NOT LIKE 'network:%'`", 'device_owner is compared exactly'],
  ['sql`device_id IN (SELECT id FROM routers)`', 'device_id is compared exactly'],
  ["sql`${eb.ref('ports.device_id')} IN (${ids})`", 'device_id is compared exactly'],
  ['sql`UPDATE ports SET name = ${name} WHERE device_id = ${device}`', 'device_id is compared exactly'],
])('refuses %s', (source, message) => {
  expect(faultsIn(source)).toEqual([expect.stringContaining(message)]);
});
