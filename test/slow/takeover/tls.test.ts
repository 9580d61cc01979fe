import { once } from 'node:events';
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { get } from 'node:https';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { Database, sql } from '@deuteron/platform/database';
import { tlsOf } from '@deuteron/platform/rest';
import { Config } from '@deuteron/platform/runtime';
import { built, freshDatabase, freshFolder, run, startCloud } from '@deuteron/testing';
import { DEUTERON } from '../../../tools/cloud/workspace.ts';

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

  it('accepts no version of TLS older than the one named', () => {
    const files = `cert_file = ${pem('server')}\nkey_file = ${pem('server-key')}\nciphers =`;
    const config = Config.fromText(`[DEFAULT]\nuse_ssl = true\n[ssl]\n${files}\nversion = TLSv1_3`);

    expect(tlsOf(config).minVersion).toBe('TLSv1.3');
  });

  it.each([
    ['no certificate', '', /use_ssl.*needs \[ssl\] cert_file/],
    ['an unsafe version', `cert_file = ${pem('server')}\nversion = SSLv3`, /version must be TLSv1_2/],
    ['a missing file', `cert_file = ${pem('absent')}`, /cert_file.*cannot be read/],
    ["another's key", `cert_file = ${pem('server')}\nkey_file = ${pem('stranger-key')}`, /cannot be used.*mismatch/],
  ])('does not start with %s', (_name, options, complaint) => {
    expect(() => tlsOf(Config.fromText(`[DEFAULT]\nuse_ssl = true\n[ssl]\n${options}`))).toThrow(complaint);
  });
});

describe('MariaDB', () => {
  let secure, clear;
  beforeAll(async () => {
    const files = [`--ssl-cert=${pem('server')}`, `--ssl-key=${pem('server-key')}`, `--ssl-ca=${pem('client')}`];
    [secure, clear] = await Promise.all([freshDatabase({ ownServer: files }), freshDatabase()]);
    mkdirSync(join(folder, 'authorities'));
    copyFileSync(pem('server'), join(folder, 'authorities/0a1b2c3d.0'));
  });
  afterAll(() => secure?.[Symbol.asyncDispose]());

  const byName = () => secure.url.replace('127.0.0.1', 'localhost');
  const configOf = (url, query, more = '') => Config.fromText(`[database]\nconnection = ${url}?${query}\n${more}`);
  let files = 0;
  function optionFile(text) {
    const path = join(folder, `my-${files++}.cnf`);
    writeFileSync(path, text);
    return path;
  }
  const reading = (text) => `read_default_file=${optionFile(text)}`;

  async function cipherOf(url, query, more?) {
    const db = new Database(configOf(url, query, more));
    try {
      return (await db.autocommit((session) => session.row(sql`SHOW STATUS LIKE 'Ssl_cipher'`))).Value;
    } finally {
      await db.onApplicationShutdown();
    }
  }

  it('is reached over TLS, unless its certificate is of another authority or another host', async () => {
    expect(await cipherOf(secure.url, `ssl_ca=${pem('server')}`)).toMatch(/^TLS_/);
    expect(await cipherOf(secure.url, `ssl_capath=${folder}/authorities`)).toMatch(/^TLS_/);
    await expect(cipherOf(secure.url, `ssl_ca=${pem('stranger')}`)).rejects.toThrow(/self.signed/);
    await expect(cipherOf(byName(), `ssl_ca=${pem('server')}`)).rejects.toThrow(/does not match/);
    expect(await cipherOf(byName(), `ssl_ca=${pem('server')}&ssl_check_hostname=false`)).toMatch(/^TLS_/);
    await expect(cipherOf(secure.url, `ssl_ca=${pem('absent')}`)).rejects.toThrow(/ssl_ca.*cannot be read/);
  });

  it.each(['', 'ssl_ca=', 'charset=utf8&plugin=dbcounter', reading('[client]\nssl=0\n')])(
    'is reached over TLS only if it offers that, with ?%s',
    async (query) => {
      expect(await cipherOf(secure.url, query)).toMatch(/^TLS_/);
      expect(await cipherOf(clear.url, query)).toBe('');
    },
  );

  it.each([
    'ssl_verify_cert=true',
    'ssl_verify_cert=True',
    'ssl_verify_cert=REQUIRED&ssl_ca=',
    'ssl_verify_identity=1',
    'ssl_check_hostname=true',
    'ssl=true',
    'ssl_disabled=false&ssl_verify_cert=yes',
    reading(`[client]\nssl-ca=${pem('stranger')}\nssl=1\n`),
    reading(`\ufeff# TLS\r\n[Client]\r\n  SSL_CA = "${pem('stranger')}" # ours\r\n`),
    reading(`[client]\rloose-ssl-ca: ${pem('stranger')}\r`),
    reading(`!include ${optionFile('[client-mariadb]\nssl-verify-server-cert\n')}\n`),
    reading('[client]\nssl-mode=verify_ca\n'),
    `${reading(`[client]\nssl-ca=${pem('server')}\n[neutron]\nssl-ca=${pem('stranger')}`)}&read_default_group=neutron`,
  ])('is refused without TLS or without a trusted certificate, with parameters %#', async (query) => {
    await expect(cipherOf(clear.url, query)).rejects.toThrow(/does not support secure/);
    await expect(cipherOf(secure.url, query)).rejects.toThrow(/self.signed/);
  });

  it.each(['ssl_verify_cert=false', 'ssl_cipher=HIGH', reading('[client]\nssl\n')])(
    'must offer TLS, with any certificate, with parameters %#',
    async (query) => {
      await expect(cipherOf(clear.url, query)).rejects.toThrow(/does not support secure/);
      expect(await cipherOf(secure.url, query)).not.toBe('');
    },
  );

  it('follows connection_parameters, ssl_disabled, and the ciphers and versions asked for', async () => {
    const cipher = 'ECDHE-ECDSA-AES128-GCM-SHA256';

    await expect(cipherOf(clear.url, '', 'connection_parameters = ssl_verify_cert=true')).rejects.toThrow(/secure/);
    expect(await cipherOf(secure.url, 'ssl_disabled=true')).toBe('');
    expect(await cipherOf(secure.url, reading(`[client]\ntls_version=TLSv1.2\nssl-cipher=${cipher}`))).toBe(cipher);
  });

  it('takes its address, an account and a client certificate from an option file', async () => {
    await secure.sql(`GRANT SELECT ON *.* TO certified IDENTIFIED BY 'a#b c' REQUIRE X509`);
    const account = `[client]\nhost=127.0.0.1\nport=${secure.mariadb.port}\ndatabase=${secure.name}
      user=certified\npassword='a#b c'\nssl-ca=${pem('server')}\n`;
    const certificate = `ssl-cert=${pem('client')}\nssl-key=${pem('client-key')}`;

    expect(await cipherOf('mysql+pymysql:///', reading(account + certificate))).toMatch(/^TLS_/);
    await expect(cipherOf('mysql+pymysql:///', reading(account))).rejects.toThrow(/Access denied/);
  });

  it.each([
    ['SSL_CA=/ca.pem', 'parameter SSL_CA'],
    ['ssl_mode=REQUIRED', 'parameter ssl_mode'],
    ['init_command=DO+1', 'parameter init_command'],
    ['charset=latin1', 'charset=latin1'],
    ['ssl_verify_cert=perhaps', 'ssl_verify_cert must be'],
    ['ssl_verify_cert=1&ssl_verify_cert=0', 'two values'],
    ['ssl_verify_cert=0&ssl_verify_identity=1', 'ssl_verify_cert is off'],
    ['ssl_disabled=1&ssl_verify_cert=1', 'ssl_disabled'],
    ['ssl_cipher=NONSENSE', 'ssl_cipher'],
    [`ssl_ca=${pem('server-key')}`, 'ssl_ca cannot be read'],
    [`ssl_key=${pem('client-key')}`, 'ssl_key needs ssl_cert'],
    ['read_default_file=/absent.cnf', 'read_default_file cannot be read'],
    [reading('ssl-ca=/ca.pem'), 'before any [group]'],
    [reading('[client]\nssl-crl=/crl.pem'), 'ssl-crl'],
    [`${reading('[client]\nssl')}&read_default_group=nova`, '[nova]'],
  ])('is not used with parameters %#, which stop the start by name', (query, cause) => {
    const start = () => new Database(configOf('mysql+pymysql://u:hunter2@db/neutron', query));

    expect(start).toThrow(cause);
    expect(start).not.toThrow('hunter2');
  });

  it.each([
    { SSL_CERT_FILE: pem('server') },
    { SSL_CERT_DIR: `${folder}/authorities` },
    { SSL_CERT_DIR: `${folder}/absent:${folder}/authorities` },
    { NODE_EXTRA_CA_CERTS: pem('server') },
  ])("is verified against the system's store, wherever that is (%#)", async (env) => {
    await built();
    const file = optionFile(`[database]\nconnection = ${secure.url}?ssl_verify_identity=true\n`);
    const asking = run(process.execPath, [DEUTERON, 'db', 'upgrade', '--config-file', file], { env });

    await expect(asking).resolves.toEqual(expect.any(String));
  });
});
