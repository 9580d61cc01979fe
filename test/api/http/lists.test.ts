import { sharedApi } from '@deuteron/testing';

const api = await sharedApi();
const alice = api.member('alice');
const names = (items) => items.map(({ name }) => name);
const find = async (query) =>
  names(await alice.networks.list({ project_id: alice.projectId, sort_key: 'name', sort_dir: 'asc', ...query }));

const [a, b] = await alice.networks.createMany([
  { name: 'a', mtu: 1300 },
  { name: 'b', mtu: 1400 },
  { name: 'c', mtu: 1400, admin_state_up: false },
  { name: '', mtu: 1200 },
]);
await alice.networks.act(a, 'tags', { tags: ['red', 'blue'] });
await alice.networks.act(b, 'tags', { tags: ['red'] });

async function follow(reply, rel) {
  const { href } = reply.networks_links.find((link) => link.rel === rel);
  return (await fetch(href, { headers: { 'x-auth-token': alice.token } })).json();
}

it('filters by any of the values of each attribute', async () => {
  expect(await find({ name: ['a', 'c'], admin_state_up: 'True' })).toEqual(['a']);
  expect(await find({ name: '' })).toEqual(['']);
  expect(await find({ name: "' OR 1 = 1 -- 🎉" })).toEqual([]);
  await expect(find({ colour: 'blue' })).rejects.toFailWith(400, 'HTTPBadRequest', /colour/);
  await expect(find({ mtu: 'large' })).rejects.toFailWith(400, 'InvalidInput', /mtu/);
});

it('filters by tags', async () => {
  expect(await find({ tags: 'red,blue' })).toEqual(['a']);
  expect(await find({ 'tags-any': 'red,blue', 'not-tags': 'red,blue' })).toEqual(['b']);
  expect(await find({ 'not-tags-any': 'red,blue' })).toEqual(['', 'c']);
});

it('returns only the fields asked for', async () => {
  expect(await alice.networks.show(a, { fields: ['tenant_id', 'mtu', 'nothing'] })).toEqual({
    tenant_id: alice.projectId,
    mtu: 1300,
  });
});

it('pages forwards and backwards through a sort with ties', async () => {
  const query = {
    tenant_id: alice.projectId,
    sort_key: ['mtu', 'name'],
    sort_dir: ['desc', 'asc'],
    limit: 3,
    fields: 'name',
  };

  const first = (await alice.request('GET', 'networks', { query })).body;
  const second = await follow(first, 'next');

  expect(names(first.networks)).toEqual(['b', 'c', 'a']);
  expect(names(second.networks)).toEqual(['']);
  expect(second.networks_links.map(({ rel }) => rel)).toEqual(['previous']);
  expect((await follow(second, 'previous')).networks).toEqual(first.networks);
});

it('refuses an unknown marker and an absurd limit', async () => {
  await expect(find({ limit: 1, marker: 'nothing' })).rejects.toFailWith(404, 'NetworkNotFound');
  await expect(find({ limit: '9'.repeat(30) })).rejects.toFailWith(400, 'BadRequest', /limit/);
});

it('sends a long unpaged list whole', async () => {
  const bob = api.member('bob');
  const made = await bob.addressScopes.createMany(Array(1000).fill({ ip_version: 4 }));

  const listed = await bob.addressScopes.list({ project_id: bob.projectId });

  expect(listed.map(({ id }) => id)).toEqual(made.map(({ id }) => id).sort());
});

it('sends a long sorted list, or a long page, whole and in order', async () => {
  const bob = api.member('bob');
  const ordered = Array.from({ length: 700 }, (_, number) => String(number).padStart(3, '0'));
  const made = await bob.addressScopes.createMany(ordered.map((name) => ({ name, ip_version: 4 })));
  const query = { project_id: bob.projectId, sort_key: 'name', sort_dir: 'desc' };
  const page = (paging) => bob.send('GET', 'address-scopes', { query: { ...query, limit: 600, ...paging } });
  const markers = ({ address_scopes_links }) =>
    Object.fromEntries(address_scopes_links.map(({ rel, href }) => [rel, new URL(href).searchParams.get('marker')]));

  expect(names(await bob.addressScopes.list(query))).toEqual(ordered.toReversed());

  const first = await page({});
  expect(names(first.address_scopes)).toEqual(ordered.slice(100).reverse());
  expect(markers(first)).toEqual({ previous: made[699].id, next: made[100].id });

  const before = await page({ marker: made[9].id, page_reverse: true });
  expect(names(before.address_scopes)).toEqual(ordered.slice(10, 610).reverse());
  expect(markers(before)).toEqual({ previous: made[609].id, next: made[10].id });
});
