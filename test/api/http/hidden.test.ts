/** What the default policy keeps from a caller, and what its refusals say. */
import { sharedApi } from '@deuteron/testing';

const api = await sharedApi();
const admin = api.admin();
const alice = api.member('alice');
const reader = api.reader('reader', alice);
const { network } = await alice.networkWithSubnet();
const port = await admin.ports.update(await alice.portOn(network), {
  device_owner: 'compute:nova',
  device_id: crypto.randomUUID(),
  'binding:host_id': 'compute1',
});

it('puts no hidden object in a link, and does not know it as a marker', async () => {
  const page = (query) => reader.request('GET', `ports/${port.id}/bindings`, { query: { limit: 1, ...query } });
  const rels = ({ body }) => body.bindings_links.map(({ rel }) => rel);

  expect((await page({})).text).not.toContain('compute1');
  expect(rels(await page({ host: 'compute1' }))).toEqual(rels(await page({ host: 'compute2' })));
  expect(await page({ marker: 'compute1' })).toHaveStatus(404);
});

it.each([
  ['ports', { 'binding:host_id': 'compute1' }],
  ['ports', { 'binding:host_id': 'compute1', device_id: '' }],
  ['ports', { sort_key: 'binding:host_id', sort_dir: 'asc' }],
  ['networks', { 'provider:network_type': 'geneve' }],
  ['networks', { 'provider:physical_network': 'public' }],
  ['networks', { 'provider:segmentation_id': 7 }],
  ['subnets', { segment_id: crypto.randomUUID() }],
  ['subnets', { sort_key: 'segment_id', sort_dir: 'asc' }],
])('lets only those who may read an attribute search %s by %j', async (path, query) => {
  expect(await alice.request('GET', path, { query })).toFailWith(403, 'PolicyNotAuthorized', /may not read it/);
  expect(await admin.request('GET', path, { query })).toHaveStatus(200);
});

it('lets a project search its own networks by provider, and no others', async () => {
  const ofType = (type, project_id) => alice.networks.list({ 'provider:network_type': type, project_id });

  expect((await ofType('geneve', alice.projectId)).map(({ id }) => id)).toEqual([network.id]);
  expect(await ofType('flat', alice.projectId)).toEqual([]);
  await expect(ofType('geneve', [alice.projectId, admin.projectId])).rejects.toHaveStatus(403);
});

it("gives Nova a server's ports under its user's token, and tells nothing of their host", async () => {
  const on = (caller, host) => caller.ports.list({ device_id: port.device_id, 'binding:host_id': host, fields: 'id' });

  expect(await on(alice, 'compute1')).toEqual([{ id: port.id }]);
  expect(await on(alice, 'compute2')).toEqual([{ id: port.id }]);
  expect(await on(admin, 'compute2')).toEqual([]);
});

it.each(['compute:nova', 'baremetal:none', 'manila:share'])('says to detach a port of %s', async (device_owner) => {
  const attached = await alice.portOn(network, { device_owner });

  await expect(alice.ports.delete(attached)).rejects.toFailWith(
    403,
    'PolicyNotAuthorized',
    /because of its 'device_owner'.*Detach/,
  );
  await expect(reader.ports.delete(attached)).rejects.toFailWith(403, 'PolicyNotAuthorized', /your roles \(reader\)/);
});

it("blames the object, not the caller's roles, when the same roles would do for another", async () => {
  const bob = api.member('bob');
  const entry = { object_type: 'network', object_id: network.id, action: 'access_as_shared' };
  await alice.rbacPolicies.create({ ...entry, target_tenant: bob.projectId });
  const refused = (attempt, cause) => expect(attempt).rejects.toFailWith(403, 'PolicyNotAuthorized', cause);

  await refused(bob.networks.update(network, { name: 'mine' }), /because it belongs to another project/);
  await refused(bob.portOn(network, { mac_address: 'fa:16:3e:00:00:07' }), /its network belongs to another project/);
  await refused(alice.rbacPolicies.create({ ...entry, target_tenant: '*' }), /'target_tenant'.*Name one project/);
  await refused(reader.portOn(network), /your roles \(reader\)/);
});

it("does not name a port's host to its owner in an error", async () => {
  const routed = await admin.networks.create({
    project_id: alice.projectId,
    'provider:network_type': 'vlan',
    'provider:physical_network': 'public',
  });
  const [segment] = await admin.segments.list({ network_id: routed.id });
  const subnet = await alice.subnets.create({
    network_id: routed.id,
    segment_id: segment.id,
    ip_version: 4,
    cidr: '10.1.0.0/24',
  });
  const stranded = await admin.portOn(routed, { project_id: alice.projectId, fixed_ips: [] });
  await api.sql("UPDATE ml2_port_bindings SET host = 'faraway' WHERE port_id = ?", stranded.id);

  const reply = await alice.request('PUT', `ports/${stranded.id}`, {
    body: { port: { fixed_ips: [{ subnet_id: subnet.id }] } },
  });

  expect(reply).toHaveStatus(409);
  expect(reply.text).not.toContain('faraway');
  await alice.ports.delete(stranded);
});
