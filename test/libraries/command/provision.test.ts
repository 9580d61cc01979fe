import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { built, execute, freshDatabase, freshFolder, ROOT, toIni } from '@deuteron/testing';
import { createConnection } from 'mysql2/promise';

async function provision(settings, ...args) {
  await built();
  const { path } = await freshFolder({ 'neutron.conf': toIni(settings) });
  const command = [join(ROOT, 'bin/deuteron.js'), 'provision', ...args];
  return execute(process.execPath, command, { env: { OS_NEUTRON_CONFIG_DIR: path } });
}

/** `answer` gives the status and the body for a request. */
async function serve(answer) {
  const server = createServer(async (request, response) => {
    const sent = await text(request);
    const [status, body] = answer(request, sent && JSON.parse(sent));
    response.writeHead(status, { 'content-type': 'application/json', 'x-subject-token': 'token' });
    response.end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(server, { url: `http://127.0.0.1:${server.address().port}` });
}

it('creates the database and its account, and then changes no password', async () => {
  const existing = await freshDatabase();
  const { username, password, hostname: host, port } = new URL(existing.url);
  const [name, secret] = [`new-${existing.name.slice(-8)}`, `it's \\ "?" %`];
  const settings = (own, admin = password) => ({
    database: { connection: `mysql://${name}:${encodeURIComponent(own)}@${host}:${port}/${name}` },
    database_admin: { username, password: admin },
  });

  try {
    await expect(provision(settings(secret, 'wrong'), 'database')).rejects.toThrow(/database_admin.*Access denied/);
    await provision(settings(secret), 'database');
    await provision(settings('another'), 'database');

    const own = await createConnection({ host, port: Number(port), user: name, password: secret, database: name });
    await own.query('CREATE TABLE trial (id int PRIMARY KEY)');
    await expect(own.query(`USE ${existing.name}`)).rejects.toThrow('Access denied');
    await own.end();
  } finally {
    await existing.sql('DROP DATABASE IF EXISTS ??', name);
    await existing.sql("DROP USER IF EXISTS ?@'%'", name);
  }
});

it('creates the vhost, and leaves a user that exists as it is', async () => {
  const stored = { '/api/users/old': { password: 'kept' } };
  await using api = await serve(({ method, url, headers }, body) => {
    if (headers.authorization !== `Basic ${btoa('admin:right')}`) return [401, {}];
    if (method === 'PUT') stored[url] = body;
    return [stored[url] ? 200 : 404, {}];
  });
  const settings = (password) => ({
    DEFAULT: { transport_url: 'rabbit://old:one@mq1,new:t%2Fwo@mq2/a%2Fb' },
    rabbitmq_admin: { endpoint_override: api.url, username: 'admin', password },
  });

  await expect(provision(settings('wrong'), 'vhost')).rejects.toThrow('401 to the credentials in [rabbitmq_admin]');
  await provision(settings('right'), 'vhost');

  const all = { configure: '.*', write: '.*', read: '.*' };
  expect(stored).toEqual({
    '/api/vhosts/a%2Fb': {},
    '/api/users/old': { password: 'kept' },
    '/api/users/new': { password: 't/wo', tags: '' },
    '/api/permissions/a%2Fb/old': all,
    '/api/permissions/a%2Fb/new': all,
  });
});

it('creates the users and the endpoints that Keystone lacks, and changes none that it has', async () => {
  const oldUser = { id: 'old', name: 'nova', domain_id: 'default', password: 'kept' };
  const oldEndpoint = { service_id: 'network', interface: 'public', region_id: 'One', url: 'https://kept' };
  const stored = {
    ...{ domains: [], projects: [], roles: [], regions: [], users: [oldUser] },
    ...{ services: [{ id: 'network', type: 'network' }], endpoints: [{ id: 'old', ...oldEndpoint }] },
  };
  const grants = [];
  await using keystone = await serve(({ method, url }, body) => {
    const { pathname, searchParams } = new URL(url, 'http://keystone');
    const [kinds, id] = pathname.split('/').slice(2);
    if (kinds === 'auth')
      return [201, { token: { expires_at: '2999-01-01T00:00:00Z', user: { id: 'admin' }, catalog: [] } }];
    if (method === 'PUT') return [grants.push(pathname) && 204];
    if (id) return [404, {}];
    const matches = (object) => searchParams.entries().every(([key, value]) => object[key] === value);
    if (method === 'GET') return [200, { [kinds]: stored[kinds].filter(matches) }];
    const [[kind, object]] = Object.entries(body);
    stored[kinds].push({ id: `${kind}-${object.name}`, ...object });
    return [201, { [kind]: stored[kinds].at(-1) }];
  });
  const account = (username) => ({ username, password: 'new', project_name: 'service', project_domain_name: 'site' });
  const settings = {
    keystone_admin: { ...account('admin'), auth_type: 'password', auth_url: keystone.url, user_domain_id: 'default' },
    keystone_authtoken: { ...account('neutron'), user_domain_name: 'site', region_name: 'One' },
    nova: { ...account('nova'), default_domain_id: 'default' },
  };

  await provision(settings, 'users');
  await provision(settings, 'endpoints', '--public', 'https://outside', '--internal', 'http://inside:9696');

  expect(stored.users).toEqual([
    oldUser,
    { id: 'user-neutron', name: 'neutron', domain_id: 'domain-site', password: 'new' },
  ]);
  expect(stored.projects).toEqual([{ id: 'project-service', name: 'service', domain_id: 'domain-site' }]);
  expect(grants).toEqual(
    ['user-neutron', 'old'].flatMap((user) =>
      ['admin', 'service'].map((role) => `/v3/projects/project-service/users/${user}/roles/role-${role}`),
    ),
  );
  expect(stored.regions).toEqual([{ id: 'One' }]);
  expect(stored.endpoints).toMatchObject([
    oldEndpoint,
    { ...oldEndpoint, interface: 'internal', url: 'http://inside:9696' },
    { ...oldEndpoint, interface: 'admin', url: 'http://inside:9696' },
  ]);
});
