import { ALEMBIC_HEADS, upgradeSchema } from '@deuteron/model';
import { Config } from '@deuteron/platform/runtime';
import { freshDatabase } from '@deuteron/testing';
import { dumpOf } from '../../support/dumps.ts';

const REWRITE = { rewriteWeakVpnPolicies: true };

async function databaseOf(statements = '') {
  const database = await freshDatabase();
  await database.mariadb.load(database.name, statements);
  const said = [];
  const upgrade = ({ plugins = 'ovn-vpnaas', ...options } = {}) =>
    upgradeSchema(
      Config.fromText(`[DEFAULT]\nservice_plugins = ${plugins}\n[database]\nconnection = ${database.url}`),
      {
        report: (line) => said.push(line),
        ...options,
      },
    );
  const heads = async (table = 'alembic_version') =>
    (await database.sql('SELECT version_num FROM ?? ORDER BY 1', table)).map(({ version_num }) => version_num);
  return { sql: database.sql, upgrade, heads, said };
}

/** Columns, keys and references, without the tables that only older releases made. */
async function schemaOf({ sql }) {
  const rows = await sql(`
    SELECT table_name AS name, CONCAT_WS(' ', column_name, column_type, is_nullable, column_default, collation_name) AS part
      FROM information_schema.columns WHERE table_schema = DATABASE()
    UNION SELECT table_name, CONCAT('unique ', GROUP_CONCAT(column_name ORDER BY seq_in_index))
      FROM information_schema.statistics WHERE table_schema = DATABASE() AND non_unique = 0 GROUP BY table_name, index_name
    UNION SELECT table_name, CONCAT_WS(' ', column_name, 'refers to', referenced_table_name, referenced_column_name)
      FROM information_schema.key_column_usage WHERE table_schema = DATABASE() AND referenced_table_name IS NOT NULL`);
  const tables = Map.groupBy(rows, ({ name }) => name);
  return Object.fromEntries(Array.from(tables, ([name, parts]) => [name, parts.map(({ part }) => part).sort()]));
}

const fresh = await databaseOf();
await fresh.upgrade();
const current = await schemaOf(fresh);

it('upgrades 2024.1 only when that is safe, and goes on after an interruption at any revision', async () => {
  const old = await databaseOf(`${dumpOf('2024.1').sql}
    INSERT INTO standardattributes (resource_type) VALUES ('network_segment_ranges');
    INSERT INTO network_segment_ranges SELECT UUID(), name, \`default\`, shared, project_id, network_type, physical_network,
      minimum, maximum, LAST_INSERT_ID() FROM network_segment_ranges WHERE network_type = 'geneve';
    INSERT INTO ovn_hash_ring VALUES (UUID(), 'mechanism_driver', 'controller1', UTC_TIMESTAMP(), UTC_TIMESTAMP());`);
  const before = await schemaOf(old);

  await expect(old.upgrade(REWRITE)).rejects.toThrow(/Neutron still runs on this database, from controller1/);
  await old.sql('DELETE FROM ovn_hash_ring');
  await expect(old.upgrade()).rejects.toThrow(/--rewrite-weak-vpn-policies/);
  expect(old.said).toEqual([
    expect.stringMatching(/^IKE policy \S+ "stock" of project a+: sha1 becomes sha256; unused$/),
    expect.stringMatching(/^IPsec policy \S+ "old" of project a+: 3des becomes aes-256; unused$/),
  ]);
  expect(await schemaOf(old)).toEqual(before);

  // Each revision does its work once without being recorded, as when the command is killed at its very end.
  await old.sql('CREATE TABLE recordable (revision varchar(32))');
  for (const table of Object.keys(ALEMBIC_HEADS)) {
    await old.sql(`CREATE TRIGGER stop_${table} BEFORE UPDATE ON ${table} FOR EACH ROW
      IF NEW.version_num NOT IN (SELECT revision FROM recordable) THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = NEW.version_num; END IF`);
  }
  for (let revisions = 0; revisions < 11; revisions++) {
    const { message } = await old.upgrade(REWRITE).catch((error) => error);
    expect(message).toMatch(/^[0-9a-f]{12}$/);
    await old.sql('INSERT INTO recordable VALUES (?)', message);
  }
  await old.upgrade();

  expect(old.said).toContainEqual(expect.stringMatching(/from Neutron 2024.1 and VPNaaS 2024.1 .* one-way/));
  expect(await schemaOf(old)).toMatchObject(current);
  for (const [table, heads] of Object.entries(ALEMBIC_HEADS)) expect(await old.heads(table)).toEqual(heads);
  expect(await old.sql('SELECT name, auth_algorithm, pfs FROM ikepolicies ORDER BY name')).toEqual([
    { name: 'stock', auth_algorithm: 'sha256', pfs: 'group5' },
    { name: 'strong', auth_algorithm: 'sha256', pfs: 'group14' },
  ]);
  expect(await old.sql('SELECT encryption_algorithm FROM ipsecpolicies')).toEqual([
    { encryption_algorithm: 'aes-256' },
  ]);
  expect(await old.sql('SELECT trusted, profile FROM porttrusted JOIN ml2_port_bindings USING (port_id)')).toEqual([
    { trusted: 1, profile: '' },
  ]);
  expect(await old.sql("SELECT physical_network FROM network_segment_ranges WHERE network_type = 'geneve'")).toEqual([
    { physical_network: '' },
  ]);
});

it("leaves other projects' heads alone, and VPNaaS's until VPN is turned on", async () => {
  const old = await databaseOf(`${dumpOf('2026.1').sql}
    CREATE TABLE alembic_version_fwaas (version_num varchar(32)); INSERT INTO alembic_version_fwaas VALUES ('0123456789ab');`);
  const setVpnHead = (head) =>
    old.sql("UPDATE alembic_version_vpnaas SET version_num = ? WHERE version_num <> 'e50641731f1a'", head);
  await setVpnHead('5f884db48ba9');

  await expect(old.upgrade()).rejects.toThrow(/alembic_version_vpnaas holds 5f884db48ba9/);
  await old.upgrade({ plugins: 'ovn-router' });

  expect(await old.heads()).toEqual(ALEMBIC_HEADS.alembic_version);
  expect(await old.heads('alembic_version_vpnaas')).toEqual(['5f884db48ba9', 'e50641731f1a']);
  expect(await old.heads('alembic_version_fwaas')).toEqual(['0123456789ab']);

  await setVpnHead('b18aab30fddc');
  await old.upgrade({ plugins: 'ovn-router', withVpn: true, ...REWRITE });
  expect(await schemaOf(old)).toMatchObject(current);
});

it('upgrades a database of another collation, whose VPN tables VPNaaS never migrated', async () => {
  const vpnTables = Object.keys(current).filter((name) => /(?<!e)vpn|ipsec|ikepolicies/.test(name));
  const old = await databaseOf(`${dumpOf('2024.1').sql.replaceAll('utf8mb3_general_ci', 'utf8mb3_unicode_ci')}
    DROP TABLE ${vpnTables.join(', ')};
    CREATE TABLE vpnservices (tenant_id varchar(255), id varchar(36) PRIMARY KEY); INSERT INTO vpnservices VALUES ('a', 'b');`);

  await expect(old.upgrade()).rejects.toThrow(/vpnservices has rows/);
  await old.sql('DELETE FROM vpnservices');
  await old.upgrade();

  const schema = JSON.stringify(await schemaOf(old));
  expect(JSON.parse(schema.replaceAll('unicode_ci', 'general_ci'))).toMatchObject(current);
  expect(await old.heads('alembic_version_vpnaas')).toEqual(ALEMBIC_HEADS.alembic_version_vpnaas);
});
