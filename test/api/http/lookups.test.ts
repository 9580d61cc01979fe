import { randomUUID } from 'node:crypto';
import { sharedApi } from '@deuteron/testing';

const api = await sharedApi();
const [admin, alice, bob] = [api.admin(), api.member('alice'), api.member('bob')];

const network = await alice.networks.create({ name: 'front' });
const subnet = await alice.subnets.create({
  network_id: network.id,
  ip_version: 4,
  cidr: '10.0.0.0/24',
  dns_nameservers: ['192.0.2.9', '192.0.2.1'],
  host_routes: [{ destination: '10.1.0.0/24', nexthop: '10.0.0.9' }],
});
const devices = Array.from({ length: 12 }, () => randomUUID());
const ports = await alice.ports.createMany(devices.map((device_id) => ({ network_id: network.id, device_id })));

it('gives each of many simultaneous lookups its own objects, and another project none', async () => {
  const lookUp = (client) => Promise.all(devices.map((device_id) => client.ports.list({ device_id, fields: 'id' })));
  const show = (client) => Promise.all(ports.map((port) => client.ports.show(port).catch(() => 'refused')));

  const [listed, listedByBob, shown, shownToBob] = await Promise.all([
    lookUp(alice),
    lookUp(bob),
    show(alice),
    show(bob),
  ]);

  expect(listed).toEqual(ports.map(({ id }) => [{ id }]));
  expect(listedByBob.flat()).toEqual([]);
  expect(shown.map(({ device_id }) => device_id)).toEqual(devices);
  expect(new Set(shownToBob)).toEqual(new Set(['refused']));
});

it('shows each write to the lookup that follows it, while other lookups run', async () => {
  await Promise.all(
    ports.slice(0, 6).map(async (port) => {
      for (const name of ['one', 'two', 'three']) {
        await alice.ports.update(port, { name });
        expect(await alice.ports.list({ device_id: port.device_id })).toMatchObject([{ name }]);
      }
    }),
  );
});

/** Without those of periodic tasks. */
const sentFor = async (request) => (await api.statementsDuring(request)).filter((text) => !text.includes('deuteron_'));

it.each([
  ['a network', () => alice.networks.list({ id: network.id })],
  ["a network's segments", () => admin.networks.show(network, { fields: 'segments' })],
  ['a subnet', () => admin.subnets.list({ id: subnet.id })],
  ['a quota', () => alice.quotas.show(alice.projectId)],
])('reads %s with one statement, and no snapshot', async (_, request) => {
  expect(await sentFor(request)).toEqual([expect.stringMatching(/^\s*SELECT/)]);
});

it("reads no child table for a list of ports' ids", async () => {
  const sent = (await sentFor(() => admin.ports.list({ tenant_id: alice.projectId, fields: 'id' }))).join();

  expect(sent).toContain('ports');
  expect(sent).not.toMatch(/ipallocations|securitygroupportbindings|allowedaddresspairs|FROM tags/);
});

it('shows an attribute that is asked for alone as the whole object does', async () => {
  const policy = await admin.qosPolicies.create({ name: 'slow', project_id: alice.projectId });
  await admin.networks.update(network, { qos_policy_id: policy.id });
  const port = await admin.ports.create({
    network_id: network.id,
    project_id: alice.projectId,
    tags: ['red'],
    dns_name: 'web',
    trusted: true,
    numa_affinity_policy: 'required',
    device_profile: 'gpu',
    qos_policy_id: policy.id,
    allowed_address_pairs: [{ ip_address: '192.0.2.7' }],
    extra_dhcp_opts: [{ opt_name: 'mtu', opt_value: '1300' }],
  });

  for (const client of [admin, alice]) {
    for (const [collection, object] of Object.entries({ networks: network, subnets: subnet, ports: port })) {
      const whole = await client[collection].show(object);
      const parts = await Promise.all(Object.keys(whole).map((fields) => client[collection].show(object, { fields })));
      expect(Object.assign({}, ...parts)).toEqual(whole);
    }
  }
});
