import { assertPluginTables, createPluginTables, upgradeSchema } from '@deuteron/model';
import { Config } from '@deuteron/platform/runtime';
import { schemasFor } from '@deuteron/plugins/registry';
import { freshDatabase } from '@deuteron/testing';

it("creates a plugin's tables once it is configured, and refuses those of another release", async () => {
  const database = await freshDatabase();
  const configWith = (plugins) =>
    Config.fromText(`[DEFAULT]\nservice_plugins = ${plugins}\n[database]\nconnection = ${database.url}`);
  const config = configWith('firewall_v2');
  const said = [];
  const upgrade = (from = config) => createPluginTables(from, schemasFor(from), (line) => said.push(line));
  const start = () => assertPluginTables({ rows: ({ text }) => database.sql(text) }, schemasFor(config));
  await upgradeSchema(config);

  await upgrade(configWith('qos'));
  await expect(start()).rejects.toThrow(/lacks the tables of neutron-fwaas: run "deuteron db upgrade"/);

  await upgrade();
  await upgrade();
  await start();
  expect(said).toEqual(['Created the tables of neutron-fwaas']);

  await database.sql("UPDATE alembic_version_fwaas SET version_num = '6941ce70131e' WHERE version_num LIKE '2a%'");
  await expect(start()).rejects.toThrow(/6941ce70131e.*--subproject neutron-fwaas/);
  await expect(upgrade()).rejects.toThrow(/6941ce70131e/);
});
