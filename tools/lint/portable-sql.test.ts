import { Linter } from 'eslint';
import { portableSql } from './portable-sql.js';

const config = { plugins: { local: { rules: { portableSql } } }, rules: { 'local/portableSql': 'error' } } as const;
const faultsIn = (source) => new Linter().verify(source, config).map(({ message }) => message);

it.each([
  'runner.query(`CREATE TABLE IF NOT EXISTS logs (id varchar(36), note text DEFAULT NULL)`)',
  "runner.query('DROP TABLE IF EXISTS logs')",
  "sql`name = 'RETURNING' AND CAST(mtu AS SIGNED) > ${least}`",
  'sql`SELECT id AS row_id FROM securitygroups groups_of_port FOR UPDATE SKIP LOCKED`',
  'new Error(`EXCEPT for ${name}`)',
])('accepts %s', (source) => {
  expect(faultsIn(source)).toEqual([]);
});

it.each([
  ['sql`${insertion} RETURNING id`', 'RETURNING'],
  ["deleteFrom('ports').returning('id')", 'returning'],
  ['sql`SET STATEMENT foreign_key_checks = 0 FOR ${update}`', 'SET STATEMENT'],
  ['sql`SELECT @@wsrep_on`', '@@wsrep_on'],
  ["runner.query('ALTER TABLE ports ADD COLUMN IF NOT EXISTS mtu int')", 'COLUMN IF NOT EXISTS'],
  ['runner.query(`ALTER TABLE ${table} DROP FOREIGN KEY IF EXISTS ${key}`)', 'KEY IF EXISTS'],
  ["runner.query(`CREATE TABLE logs (note text NOT NULL DEFAULT '')`)", "text NOT NULL DEFAULT '"],
  ['sql`CAST(mtu AS INT)`', 'AS INT'],
  ['sql`JSON_ARRAYAGG(id)`', 'JSON_ARRAYAGG'],
  ['sql`name COLLATE utf8mb4_nopad_bin`', 'utf8mb4_nopad_bin'],
  ['sql`SELECT 1 FROM securitygroups groups`', 'groups'],
  ['sql`COUNT(*) AS rows`', 'rows'],
])('refuses %s', (source, form) => {
  expect(faultsIn(source)).toEqual([expect.stringContaining(`"${form}"`)]);
});
