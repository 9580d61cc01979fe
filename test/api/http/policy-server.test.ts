import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { freePort, startApi } from '@deuteron/testing';

const questions = [];
/** Resolves to the body of the policy server's reply. */
let judge: (question) => Promise<string>;
const server = createServer(async (request, response) => {
  const fields = [...new URLSearchParams(await text(request))].map(([name, json]) => [name, JSON.parse(json)]);
  const question = { path: request.url, ...Object.fromEntries(fields) };
  questions.push(question);
  response.end(await judge(question));
});
const port = await freePort();
await once(server.listen(port, '127.0.0.1'), 'listening');
afterAll(() => server.close().closeAllConnections());

const url = `http://127.0.0.1:${port}`;
const api = await startApi({
  config: { oslo_policy: { remote_timeout: 2 } },
  files: {
    'policy.yaml': `
"delete_port": "(rule:admin_only or role:member and project_id:%(project_id)s) and ${url}/port-delete"
"update_port:allowed_address_pairs": "rule:admin_only or (role:member and ${url}/address-pair )"
"create_address_scope": "not ${url}/banned/%(name)s"
"get_router": "project_id:%(project_id)s and ${url}/router"`,
  },
});
const alice = api.member('alice');
const { network } = await alice.networkWithSubnet();
const pairs = { allowed_address_pairs: [{ ip_address: '192.0.2.7' }] };

beforeEach(() => {
  questions.length = 0;
  judge = async () => 'True';
});

it('asks once, in the format of oslo.policy, and only if the rest of the rule leaves it open', async () => {
  const port = await alice.portOn(network);

  expect(await alice.ports.update(port, pairs)).toMatchObject({ revision_number: port.revision_number + 1 });
  await api.admin().ports.update(port, { allowed_address_pairs: [] });

  expect(questions).toMatchObject([
    {
      path: '/address-pair',
      target: { id: port.id, tenant_id: alice.projectId, attributes_to_update: ['allowed_address_pairs'], ...pairs },
      credentials: { project_id: alice.projectId, roles: expect.arrayContaining(['member']) },
    },
  ]);
});

it('holds no lock while it asks, and asks again about an object that changed meanwhile', async () => {
  const port = await alice.portOn(network, { name: 'free' });
  judge = async ({ target }) => {
    if (target.name !== 'free') return 'Address pairs depend on this port';
    await alice.ports.update(port, { name: 'needed' });
    return '"True"';
  };

  await expect(alice.ports.delete(port)).rejects.toFailWith(403, 'PolicyNotAuthorized', /delete_port/);

  expect(questions.map(({ target }) => target.name)).toEqual(['free', 'needed']);
  expect(await alice.ports.show(port)).toMatchObject({ name: 'needed' });
});

it('refuses when no answer comes, even under a negated check, and escapes values in the URL', async () => {
  judge = () => new Promise(() => undefined);
  const scopes = alice.collection('address-scopes');

  await expect(scopes.create({ name: '../a?b', ip_version: 4 })).rejects.toFailWith(
    403,
    'PolicyNotAuthorized',
    /no answer/,
  );

  expect(questions).toMatchObject([{ path: '/banned/..%2Fa%3Fb' }]);
  expect(await scopes.list()).toEqual([]);
});

it('lists the objects that the server allows, whichever fields are asked for', async () => {
  const [shown] = await Promise.all(['shown', 'hidden'].map((name) => alice.routers.create({ name })));
  judge = async ({ target }) => (target.name === 'shown' ? 'True' : 'False');

  expect(await alice.routers.list({ fields: 'id' })).toEqual([{ id: shown.id }]);
});
