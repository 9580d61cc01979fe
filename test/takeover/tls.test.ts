import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { get } from 'node:https';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { Database, sql } from '@deuteron/platform/database';
import { tlsOf } from '@deuteron/platform/rest';
import { Config } from '@deuteron/platform/runtime';
import { freshDatabase, freshFolder, run, startCloud } from '@deuteron/testing';

const { path: folder } = await freshFolder();
const pem = (name) => join(folder, `${name}.pem`);
const NAMES = { server: 'IP:127.0.0.1', client: 'DNS:client.test', stranger: 'IP:127.0.0.1' };
for (const [name, altName] of Object.entries(NAMES)) {
  await run('openssl', [
    ...'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes'.split(' '),
    ...['-subj', `/CN=${name}`, '-addext', `subjectAltName=${altName}`],
    ...['-keyout', pem(`${name}-key`), '-out', pem(name)],
  ]);
}

describe('the API', () => {
  async function fetchVersions(url, trusted, shown?) {
    const identity = shown && { cert: readFileSync(pem(shown)), key: readFileSync(pem(`${shown}-key`)) };
    const [response] = await once(get(url, { ca: readFileSync(pem(trusted)), agent: false, ...identity }), 'response');
    return json(response);
  }

  it('speaks HTTPS, and only to the clients that ca_file vouches for', async () => {
    await using cloud = await startCloud({
      chassis: [],
      services: ['api-gateway', 'ovn-translator'],
      config: {
        DEFAULT: { use_ssl: true },
        ssl: { cert_file: pem('server'), key_file: pem('server-key'), ca_file: pem('client') },
      },
    });
    const url = cloud.url.replace('http:', 'https:');

    expect(JSON.stringify(await fetchVersions(url, 'server', 'client'))).toContain(`${url}/v2.0`);
    await expect(fetchVersions(url, 'stranger', 'client')).rejects.toThrow(/self.signed/);
    await expect(fetchVersions(url, 'server', 'stranger')).rejects.toThrow(/alert|hang up|ECONNRESET/);
    await expect(fetchVersions(url, 'server')).rejects.toThrow(/alert|hang up|ECONNRESET/);
    await expect(fetch(cloud.url)).rejects.toThrow('fetch failed');
  });

  it.each([
    ['no certificate', '', /use_ssl.*needs \[ssl\] cert_file/],
    ['a missing file', `cert_file = ${pem('absent')}`, /cert_file.*cannot be read/],
    ["another's key", `cert_file = ${pem('server')}\nkey_file = ${pem('stranger-key')}`, /cannot be used.*mismatch/],
  ])('does not start with %s', (_name, options, complaint) => {
    expect(() => tlsOf(Config.fromText(`[DEFAULT]\nuse_ssl = true\n[ssl]\n${options}`))).toThrow(complaint);
  });
});

describe('MariaDB', () => {
  async function cipherOf(url, query) {
    const db = new Database(Config.fromText(`[database]\nconnection = ${url}?${query}`));
    try {
      return (await db.autocommit((session) => session.row(sql`SHOW STATUS LIKE 'Ssl_cipher'`))).Value;
    } finally {
      await db.onApplicationShutdown();
    }
  }

  it('is reached over TLS, unless its certificate is of another authority or another host', async () => {
    await using database = await freshDatabase({
      ownServer: [`--ssl-cert=${pem('server')}`, `--ssl-key=${pem('server-key')}`],
    });
    const byName = database.url.replace('127.0.0.1', 'localhost');

    expect(await cipherOf(database.url, `ssl_ca=${pem('server')}`)).toMatch(/^TLS_/);
    await expect(cipherOf(database.url, `ssl_ca=${pem('stranger')}`)).rejects.toThrow(/self.signed/);
    await expect(cipherOf(byName, `ssl_ca=${pem('server')}`)).rejects.toThrow(/does not match/);
    expect(await cipherOf(byName, `ssl_ca=${pem('server')}&ssl_check_hostname=false`)).toMatch(/^TLS_/);
    await expect(cipherOf(database.url, `ssl_ca=${pem('absent')}`)).rejects.toThrow(/ssl_ca.*cannot be read/);
  });
});
