import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { NovaMetadata, RequestServer } from '@deuteron/node/metadata';
import { Config } from '@deuteron/platform/runtime';
import { freePort, freshFolder } from '@deuteron/testing';
import { run } from '../../../tools/cloud/daemon.ts';

const ports = {
  instanceAt: (network, address) =>
    `${network} ${address}` === 'red 10.0.0.5' ? { id: 'vm', projectId: 'shop' } : undefined,
};
const FROM_VM = { 'x-ovn-network-id': 'red', 'x-forwarded-for': '10.0.0.5' };

const { path: folder } = await freshFolder();
const [cert, key] = [join(folder, 'cert.pem'), join(folder, 'key.pem')];
const cleanups = [];
afterEach(() => Promise.all(cleanups.splice(0).map((cleanup) => cleanup())));

async function echo(request, response) {
  const { method, url, headers } = request;
  response.writeHead(200, { 'content-type': 'application/json', 'x-internal': 'secret' });
  response.end(JSON.stringify({ method, url, headers, body: await text(request) }));
}

async function listen(server): Promise<number> {
  const port = await freePort();
  await once(server.listen(port, '127.0.0.1'), 'listening');
  cleanups.push(() => server.close().closeAllConnections());
  return port;
}

/** Starts the agent's server, and resolves to a function that asks it as haproxy does. */
async function agent(novaPort: number, settings = '') {
  const { path: state } = await freshFolder();
  const config = Config.fromText(`[DEFAULT]\nstate_path = ${state}\nnova_metadata_port = ${novaPort}\n${settings}`);
  const server = new RequestServer(ports as never, new NovaMetadata(config), config);
  await server.start();
  cleanups.push(() => server.stop());
  const socketPath = join(state, 'metadata_proxy');
  const ask = async ({ body = undefined, ...options } = {}) => {
    const request = http.request({ socketPath, agent: false, path: '/latest', headers: FROM_VM, ...options });
    const [response] = await once(request.end(body), 'response');
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  };
  return Object.assign(ask, { socketPath });
}

it('signs a request and relays it, without any header of the instance', async () => {
  const ask = await agent(await listen(http.createServer(echo)), 'metadata_proxy_shared_secret = s3cret');
  const headers = { ...FROM_VM, 'x-instance-id': 'other', 'x-metadata-provider': 'lb', cookie: 'a' };

  const reply = await ask({ method: 'POST', path: '/openstack/latest/password?a=%20', headers, body: 'encrypted' });

  expect(reply).toMatchObject({ status: 200, headers: { 'content-type': 'application/json' } });
  expect(reply.headers['x-internal']).toBeUndefined();
  expect(JSON.parse(reply.body)).toEqual({
    method: 'POST',
    url: '/openstack/latest/password?a=%20',
    body: 'encrypted',
    headers: {
      host: expect.any(String),
      connection: 'keep-alive',
      'content-length': '9',
      'x-forwarded-for': '10.0.0.5',
      'x-instance-id': 'vm',
      'x-tenant-id': 'shop',
      'x-instance-id-signature': createHmac('sha256', 's3cret').update('vm').digest('hex'),
    },
  });
});

it.each([
  [404, 'an unknown address', { headers: { ...FROM_VM, 'x-forwarded-for': '10.0.0.6' } }],
  [404, 'two networks', { headers: { ...FROM_VM, 'x-ovn-network-id': ['red', 'blue'] } }],
  [400, 'two addresses', { headers: { ...FROM_VM, 'x-forwarded-for': ['10.0.0.5', '10.0.0.6'] } }],
  [400, 'no address', { headers: {} }],
  [400, 'no path', { method: 'OPTIONS', path: '*' }],
  [413, 'a large body', { method: 'POST', body: 'x'.repeat(70_000) }],
])('answers %i to a request with %s, without asking Nova', async (status, _, request) => {
  const asked = [];
  const ask = await agent(await listen(http.createServer((incoming) => asked.push(incoming.url))));

  expect(await ask(request)).toMatchObject({ status });
  expect(asked).toEqual([]);
});

it("passes on Nova's refusal, and tells an absent Nova from a silent one", async () => {
  const refusing = await agent(await listen(http.createServer((_, response) => response.writeHead(403).end('no'))));
  const absent = await agent(await freePort());
  const silent = await agent(await listen(http.createServer()), '[metadata_haproxy]\ntimeout_server = 1');

  expect(await refusing()).toMatchObject({ status: 403, body: 'no' });
  expect(await absent()).toMatchObject({ status: 503 });
  expect(await silent()).toMatchObject({ status: 504 });
});

it("checks Nova's certificate unless told not to, and shows its own", async () => {
  await run('openssl', [
    ...['req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-subj', '/CN=nova'],
    ...['-addext', 'subjectAltName=IP:127.0.0.1', '-keyout', key, '-out', cert],
  ]);
  const tls = { cert: readFileSync(cert), key: readFileSync(key), ca: readFileSync(cert), requestCert: true };
  const port = await listen(https.createServer(tls, echo));
  const statusWith = async (...settings: string[]) =>
    (await (await agent(port, ['nova_metadata_protocol = https', ...settings].join('\n')))()).status;
  const identity = `nova_client_cert = ${cert}\nnova_client_priv_key = ${key}`;

  expect(await statusWith(identity, `auth_ca_cert = ${cert}`)).toBe(200);
  expect(await statusWith(identity, 'nova_metadata_insecure = true')).toBe(200);
  expect(await statusWith(identity)).toBe(503);
  expect(await statusWith(`auth_ca_cert = ${cert}`)).toBe(503);
  await expect(statusWith(`nova_client_cert = ${cert}`)).rejects.toThrow('must be set together');
  await expect(statusWith(`auth_ca_cert = ${folder}/absent.pem`)).rejects.toThrow('absent.pem');

  // The system's store, moved to where the certificate is.
  process.env.SSL_CERT_DIR = `${folder}:${folder}/more`;
  expect(await statusWith(identity).finally(() => delete process.env.SSL_CERT_DIR)).toBe(200);
});

it.each([
  ['', 0o644],
  ['metadata_proxy_user = nobody', 0o664],
  ['metadata_proxy_user = nobody\nmetadata_proxy_group = nogroup', 0o666],
  ['metadata_proxy_socket_mode = group', 0o664],
])('opens its socket no further than %j needs', async (settings, mode) => {
  const { socketPath } = await agent(await freePort(), settings);

  expect(statSync(socketPath).mode & 0o777).toBe(mode);
});
