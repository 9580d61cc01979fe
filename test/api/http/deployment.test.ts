import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { eventually, freshFolder, startApi } from '@deuteron/testing';

const HORIZON = 'https://horizon.example.com';
const folder = (await freshFolder({})).path;
const disablingFile = join(folder, 'disabled');
const PASTE = `
[pipeline:neutron]
pipeline = cors proxy sizelimit audit routes
[filter:audit]
paste.filter_factory = keystonemiddleware.audit:filter_factory
driver = log
ignore_req_list = head
ignore_path_list = /extensions
[filter:cors]
use = egg:oslo.middleware#cors
[filter:proxy]
use = egg:oslo.middleware#http_proxy_to_wsgi
[filter:sizelimit]
use = egg:oslo.middleware#sizelimit
max_request_body_size = 4000
[app:routes]
paste.app_factory = neutron.api.v2.router:APIRouter.factory`;

const api = await startApi({
  config: {
    DEFAULT: { service_plugins: 'ovn-router', vlan_transparent: false, vlan_qinq: false },
    securitygroup: { enable_security_group: false },
    oslo_policy: { policy_dirs: join(folder, 'policy.d') },
    ml2: { extension_drivers: 'port_security' },
    cors: { allowed_origin: HORIZON },
    oslo_middleware: { enable_proxy_headers_parsing: true },
    healthcheck: { disable_by_file_path: disablingFile, ignore_proxied_requests: true },
  },
  files: { 'api-paste.ini': PASTE, 'policy.yaml': '"get_network:provider:network_type": "role:member"\n' },
});

it('serves only the extensions that the configuration turns on', async () => {
  const alice = api.member('alice');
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
  expect(await api.member('alice').networks.create()).toHaveProperty('provider:network_type', 'geneve');
});

it('follows a rule that is tightened while it runs, and outlasts a bad edit', async () => {
  const alice = api.member('alice');
  const file = join(folder, 'policy.d/ours.yaml');
  await mkdir(join(folder, 'policy.d'));

  await writeFile(file, '# No new routers\r"create_router": "!"\r');
  await eventually(() => expect(api.log()).toContain('ours.yaml'));
  await expect(alice.routers.create()).rejects.toHaveStatus(403);

  await writeFile(file, '"create_router": "or"');
  await eventually(() => expect(api.log()).toContain('Keeping the previous policy'));
  await expect(alice.routers.create()).rejects.toHaveStatus(403);
});

it.each(['vlan_transparent', 'qinq'])('makes no network with %s when that is turned off', async (attribute) => {
  const alice = api.member('alice');

  await expect(alice.networks.create({ [attribute]: true })).rejects.toFailWith(
    400,
    'HTTPBadRequest',
    RegExp(attribute),
  );
  expect(await alice.networks.create()).not.toHaveProperty(attribute);
});

it('has no security groups or address pairs when they are turned off', async () => {
  const alice = api.member('alice');
  const { network } = await alice.networkWithSubnet();
  const port = await alice.portOn(network);

  for (const path of ['security-groups', 'security-group-rules', 'address-groups'])
    await expect(alice.collection(path).list()).rejects.toHaveStatus(404);
  for (const attribute of ['security_groups', 'allowed_address_pairs']) {
    expect(port).not.toHaveProperty(attribute);
    await expect(alice.ports.update(port, { [attribute]: [] })).rejects.toHaveStatus(400);
  }
  expect(await api.sql('SELECT id FROM securitygroups')).toEqual([]);
  expect(await alice.ports.update(port, { port_security_enabled: false })).toMatchObject({
    port_security_enabled: false,
  });
});

it('keeps to the size limit of api-paste.ini', async () => {
  await expect(api.member('alice').networks.create({ name: 'x'.repeat(4000) })).rejects.toFailWith(
    413,
    'HTTPRequestEntityTooLarge',
    /4000 bytes.*max_request_body_size/,
  );
});

/** The log's lines about the request that a reply answers. */
function loggedFor({ headers }) {
  const id = headers['x-openstack-request-id'];
  return eventually(() => {
    const lines = api
      .log()
      .split('\n')
      .filter((line) => line.includes(id))
      .map((line) => JSON.parse(line));
    expect(lines.map(({ msg }) => msg)).toContain('Answered');
    return lines;
  });
}

it("logs the client's address, the object's id and the error's type", async () => {
  const alice = api.member('alice');
  const answered = async (reply) => (await loggedFor(reply)).find(({ msg }) => msg === 'Answered');
  const id = crypto.randomUUID();

  const created = await alice.request('POST', 'networks', {
    body: { network: {} },
    headers: { 'x-forwarded-for': '192.0.2.7, 10.0.0.1' },
  });
  const missing = await alice.request('GET', `ports/${id}`, { headers: { forwarded: 'for="[2001:db8::1]:4711"' } });
  const large = await alice.request('POST', 'networks', {
    body: 'x'.repeat(5000),
    headers: { 'x-forwarded-for': 'nobody' },
  });

  expect(await answered(created)).toMatchObject({
    client: '192.0.2.7',
    proxy: expect.any(String),
    object_id: created.body.network.id,
  });
  expect(await answered(missing)).toMatchObject({ client: '2001:db8::1', object_id: id, error_type: 'PortNotFound' });
  expect(await answered(large)).toMatchObject({
    client: expect.stringMatching(/^127\./),
    error_type: 'HTTPRequestEntityTooLarge',
  });
});

it('audits each request and its response, without the token, the query or the body', async () => {
  const alice = api.member('alice');
  const eventsOf = async (reply) => (await loggedFor(reply)).flatMap(({ notification }) => notification ?? []);

  const reply = await alice.request('POST', 'networks', {
    query: { psk: 'hunter2' },
    body: { network: { bad: 'hunter2' } },
  });

  const events = await eventually(async () => {
    const found = await eventsOf(reply);
    expect(found.map(({ event_type }) => event_type)).toEqual(['audit.http.request', 'audit.http.response']);
    return found.map(({ payload }) => payload);
  });
  const common = {
    id: events[0].id,
    action: 'create',
    requestPath: '/v2.0/networks',
    initiator: { project_id: alice.projectId, credential: { token: '***' } },
    target: { typeURI: 'service/network/networks' },
  };
  expect(events).toMatchObject([
    { ...common, outcome: 'pending' },
    { ...common, outcome: 'failure', reason: { reasonType: 'HTTP', reasonCode: '400' } },
  ]);
  for (const secret of ['hunter2', alice.token]) expect(JSON.stringify(events)).not.toContain(secret);
  expect(await eventsOf(await alice.request('HEAD', 'networks'))).toEqual([]);
  expect(await eventsOf(await alice.request('GET', 'extensions'))).toEqual([]);
});

it('hides its health from requests that came through a proxy', async () => {
  expect((await fetch(`${api.url}/healthcheck`, { headers: { 'x-forwarded-for': '192.0.2.1' } })).status).toBe(404);
});

it.each([
  [
    { 'x-forwarded-proto': 'https', 'x-forwarded-host': 'api.example.com', 'x-forwarded-prefix': '/network' },
    'https://api.example.com/network',
  ],
  [{ forwarded: 'for=192.0.2.1;proto=https;host="api.example.com:9696", proto=http' }, 'https://api.example.com:9696'],
])('makes links as the client sees the API through a proxy', async (headers, origin) => {
  const { versions } = await (await fetch(api.url, { headers })).json();

  expect(versions[0].links[0].href).toBe(`${origin}/v2.0/`);
});

it('lets only the configured origins call it from a browser', async () => {
  const preflight = (origin) =>
    fetch(`${api.url}/v2.0/networks`, {
      method: 'OPTIONS',
      headers: { origin, 'access-control-request-method': 'POST' },
    });

  expect((await preflight(HORIZON)).headers.get('access-control-allow-origin')).toBe(HORIZON);
  expect((await preflight('https://elsewhere.example.com')).headers.get('access-control-allow-origin')).toBeNull();
});

it('drains from a load balancer while the disabling file exists', async () => {
  await writeFile(disablingFile, '');
  expect((await fetch(`${api.url}/healthcheck`)).status).toBe(503);

  await rm(disablingFile);
  expect((await fetch(`${api.url}/healthcheck`)).status).toBe(200);
});
