import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { freshFolder, startCloud } from '@deuteron/testing';

const HORIZON = 'https://horizon.example.com';
const disablingFile = join((await freshFolder({})).path, 'disabled');

const cloud = await startCloud({
  chassis: [],
  services: ['api-gateway', 'ovn-translator'],
  config: {
    DEFAULT: { service_plugins: 'ovn-router' },
    ml2: { extension_drivers: 'port_security' },
    cors: { allowed_origin: HORIZON },
    oslo_middleware: { enable_proxy_headers_parsing: true },
    healthcheck: { disable_by_file_path: disablingFile },
  },
  files: { 'policy.yaml': '"get_network:provider:network_type": "role:member"\n' },
});

it('serves only the extensions that the configuration turns on', async () => {
  const alice = cloud.member('alice');
  const aliases = (await alice.extensions.list()).map(({ alias }) => alias);

  expect(aliases).toContain('port-security');
  expect(aliases).not.toContain('dns-integration');
  expect(await alice.networks.create()).not.toHaveProperty('dns_domain');
  await expect(alice.networks.create({ dns_domain: 'example.com.' })).rejects.toFailWith(
    400,
    'HTTPBadRequest',
    /dns_domain/,
  );
});

it("obeys the operator's policy file", async () => {
  expect(await cloud.member('alice').networks.create()).toHaveProperty('provider:network_type', 'geneve');
});

it.each([
  [
    { 'x-forwarded-proto': 'https', 'x-forwarded-host': 'api.example.com', 'x-forwarded-prefix': '/network' },
    'https://api.example.com/network',
  ],
  [{ forwarded: 'for=192.0.2.1;proto=https;host="api.example.com:9696", proto=http' }, 'https://api.example.com:9696'],
])('makes links as the client sees the API through a proxy', async (headers, origin) => {
  const { versions } = await (await fetch(cloud.url, { headers })).json();

  expect(versions[0].links[0].href).toBe(`${origin}/v2.0/`);
});

it('lets only the configured origins call it from a browser', async () => {
  const preflight = (origin) =>
    fetch(`${cloud.url}/v2.0/networks`, {
      method: 'OPTIONS',
      headers: { origin, 'access-control-request-method': 'POST' },
    });

  expect((await preflight(HORIZON)).headers.get('access-control-allow-origin')).toBe(HORIZON);
  expect((await preflight('https://elsewhere.example.com')).headers.get('access-control-allow-origin')).toBeNull();
});

it('drains from a load balancer while the disabling file exists', async () => {
  await writeFile(disablingFile, '');
  expect((await fetch(`${cloud.url}/healthcheck`)).status).toBe(503);

  await rm(disablingFile);
  expect((await fetch(`${cloud.url}/healthcheck`)).status).toBe(200);
});
