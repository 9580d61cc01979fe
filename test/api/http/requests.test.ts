import { sharedApi } from '@deuteron/testing';

const api = await sharedApi();

describe('paths', () => {
  it('answers to both spellings, with or without .json', async () => {
    const alice = api.member('alice');
    const scope = await alice.addressScopes.create({ ip_version: 4 });

    for (const path of ['address-scopes', 'address_scopes', 'address-scopes.json', 'address_scopes/']) {
      expect(
        (await alice.request('GET', path, { query: { project_id: alice.projectId } })).body.address_scopes,
      ).toEqual([scope]);
    }
  });

  it('tells an unknown path from an unknown method, and both from a missing object', async () => {
    const alice = api.member('alice');

    expect(await alice.request('GET', 'nothing')).toFailWith(404, 'HTTPNotFound');
    expect(await alice.request('PATCH', 'networks')).toFailWith(405, 'HTTPMethodNotAllowed');
    expect(await alice.request('GET', 'networks/a-name')).toFailWith(404, 'NetworkNotFound');
    expect(await alice.request('DELETE', 'networks/😀')).toFailWith(404, 'NetworkNotFound');
    expect(await alice.request('GET', 'networks/%ff')).toHaveStatus(400);
  });

  it('serves its version and health to anyone, and the rest only with a token', async () => {
    const versions = await (await fetch(api.url)).json();
    const refused = await fetch(`${api.url}/v2.0/networks`);

    expect(versions.versions).toEqual([
      { id: 'v2.0', status: 'CURRENT', links: [{ rel: 'self', href: `${api.url}/v2.0/` }] },
    ]);
    expect(await (await fetch(`${api.url}/healthcheck`)).text()).toBe('OK');
    expect(refused.status).toBe(401);
    expect(refused.headers.get('www-authenticate')).toMatch(/^Keystone uri=/);
    expect(refused.headers.get('x-openstack-request-id')).toMatch(/^req-/);
  });
});

describe('bad input', () => {
  it.each([
    [{ description: 'party 🎉' }, 'HTTPBadRequest', /description.*emoji/],
    [{ name: 'nul\0' }, 'HTTPBadRequest', /name.*NUL/],
    [{ name: 'x'.repeat(256) }, 'HTTPBadRequest', /name.*255/],
    [{ admin_state_up: 'maybe' }, 'InvalidInput', /admin_state_up/],
    [{ mtu: 2 ** 40 }, 'HTTPBadRequest', /mtu/],
    [{ colour: 'blue' }, 'HTTPBadRequest', /colour/],
    [{ status: 'DOWN' }, 'HTTPBadRequest', /status/],
    [{ project_id: 'another' }, 'HTTPBadRequest', /project_id/],
  ])('refuses %j by name and stores nothing', async (attributes, type, message) => {
    const alice = api.member('alice');

    await expect(alice.networks.create(attributes)).rejects.toFailWith(400, type, message);
    expect(await alice.networks.list({ project_id: alice.projectId })).toEqual([]);
  });

  it.each([
    ['broken JSON', '{"network": ', 400],
    ['a list', '[]', 400],
  ])('refuses a body with %s', async (_, body, status) => {
    const headers = { 'x-auth-token': api.member('alice').token };

    const reply = await fetch(`${api.url}/v2.0/networks`, { method: 'POST', headers, body });

    expect(reply.status).toBe(status);
    expect(Object.keys((await reply.json()).NeutronError)).toEqual(['type', 'message', 'detail']);
  });
});

describe('bulk creation', () => {
  it('is all or nothing', async () => {
    const alice = api.member('alice');

    await expect(alice.networks.createMany([{ name: 'fits' }, { name: 'too big', mtu: 9000 }])).rejects.toHaveStatus(
      400,
    );
    expect(await alice.networks.list({ project_id: alice.projectId })).toEqual([]);

    const made = await alice.networks.createMany([{ name: 'b' }, { name: 'a' }]);
    expect(made.map(({ name }) => name)).toEqual(['b', 'a']);
  });
});

describe('If-Match', () => {
  it('lets only a writer of the present revision through', async () => {
    const alice = api.member('alice');
    const network = await alice.networks.create();
    const headers = { 'if-match': `revision_number=${network.revision_number}` };

    await alice.networks.update(network, { name: 'first' }, { headers });

    await expect(alice.networks.delete(network, { headers })).rejects.toFailWith(412, 'RevisionNumberConstraintFailed');
  });
});

describe('policy', () => {
  it("hides others' objects, lets a reader only read, and strips what is for administrators", async () => {
    const alice = api.member('alice');
    const [reader, bob] = [api.reader('reader', alice), api.member('bob')];
    const network = await alice.networks.create();

    await expect(bob.networks.update(network, { name: 'mine' })).rejects.toFailWith(404, 'NetworkNotFound');
    await expect(reader.networks.delete(network)).rejects.toFailWith(403, 'PolicyNotAuthorized', /reader/);
    await expect(alice.networks.update(network, { shared: true })).rejects.toFailWith(
      403,
      'PolicyNotAuthorized',
      /'shared'/,
    );
    expect(await reader.networks.show(network)).toEqual(network);
    expect(network).not.toHaveProperty('provider:network_type');
    expect(await api.admin().networks.show(network)).toHaveProperty('provider:network_type', 'geneve');
  });
});

describe('tags', () => {
  it('are set, added and removed, and raise the revision', async () => {
    const alice = api.member('alice');
    const network = await alice.networks.create();
    const tags = `networks/${network.id}/tags`;

    await alice.networks.act(network, 'tags', { tags: ['red', 'party 🎉'] });
    expect(await alice.request('PUT', `${tags}/Red`)).toHaveStatus(201);
    expect(await alice.request('DELETE', `${tags}/red`)).toHaveStatus(204);

    expect(await alice.request('GET', `${tags}/red`)).toFailWith(404, 'TagNotFound');
    expect(await alice.networks.show(network)).toMatchObject({ tags: ['Red', 'party 🎉'], revision_number: 4 });
    expect(await api.member('bob').request('GET', tags)).toFailWith(404, 'NetworkNotFound');
  });
});
