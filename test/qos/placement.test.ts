import { randomUUID } from 'node:crypto';
import { eventually, Placement, startCloud } from '@deuteron/testing';
import { policyWith } from './policies.ts';

const placement = new Placement();
await placement.start();
const cloud = await startCloud({
  services: ['api-gateway', 'ovn-translator', 'agent-liveness'],
  chassis: [{ host: 'compute1', physnets: ['public', 'foo'] }],
  config: {
    placement: { auth_type: 'none', endpoint_override: placement.origin },
    deuteron: { placement_interval: 0.1, placement_retry_interval: 0.2 },
  },
});
afterAll(() => placement.stop());

const admin = cloud.admin();
const liveness = cloud.service('agent-liveness');
const [EGRESS, INGRESS] = ['NET_BW_EGR_KILOBIT_PER_SEC', 'NET_BW_IGR_KILOBIT_PER_SEC'];
const link = (name) => placement.named(`compute1:OVN Controller agent:${name}`);
const logged = async (text) => (await liveness.log()).split(text).length - 1;

function declare(bandwidths) {
  return cloud.chassis('compute1').configure({
    'ovn-cms-options': [
      `resource_provider_bandwidths=${bandwidths}`,
      'resource_provider_inventory_defaults=allocation_ratio:1.5;min_unit:10',
      'resource_provider_hypervisors=br-public:compute1;rp_tunnelled:compute1',
    ].join(','),
  });
}

it("reports a chassis's bandwidth once Nova has registered its hypervisor, whoever else writes", async () => {
  await declare('br-public:1000:2000;rp_tunnelled:500:');
  await eventually(() => expect(placement.requests.filter(({ query }) => query.name).length).toBeGreaterThan(2));
  expect(await logged('Placement has no provider of that name')).toBe(1);

  placement.races = 3;
  const hypervisor = placement.add({ name: 'compute1' });

  await eventually(() => expect(Object.keys(link('rp_tunnelled').inventories)).toEqual([EGRESS]));
  const agent = placement.named('compute1:OVN Controller agent');
  expect(agent).toMatchObject({ uuid: '45d5a756-4fb1-561d-96cf-00f96b3a1b40', parent_provider_uuid: hypervisor.uuid });
  expect(link('br-public')).toMatchObject({
    uuid: '519e6601-5976-5ed3-9eb5-05117d07144a',
    parent_provider_uuid: agent.uuid,
    traits: expect.arrayContaining(['CUSTOM_PHYSNET_PUBLIC', 'CUSTOM_VNIC_TYPE_NORMAL']),
    inventories: { [EGRESS]: { total: 1000, allocation_ratio: 1.5, min_unit: 10 }, [INGRESS]: { total: 2000 } },
  });
  expect(link('rp_tunnelled').traits).toContain('CUSTOM_NETWORK_TUNNEL_PROVIDER');
  expect(await logged('will be tried again')).toBe(1);
});

it("keeps providers through a typing error, withdraws a dropped link, and leaves an operator's trait", async () => {
  if (!placement.named('compute1')) placement.add({ name: 'compute1' });
  await declare('br-public:1000:2000;rp_tunnelled:500:');
  await eventually(() => expect(link('rp_tunnelled').inventories).toHaveProperty(EGRESS));
  link('br-public').traits.push('CUSTOM_FAST');

  await declare('br-public:1G:1G');
  await eventually(async () => expect(await logged('must be a number')).toBe(1));
  const { uuid } = link('rp_tunnelled');
  await declare('br-public::3000');

  await eventually(() => expect(placement.providers.map((provider) => provider.uuid)).not.toContain(uuid));
  expect(link('br-public').inventories).toEqual({ [INGRESS]: expect.objectContaining({ total: 3000 }) });
  expect(link('br-public').traits).toContain('CUSTOM_FAST');
});

it('follows a routed network in Placement and Nova, and restores what Placement lost in an outage', async () => {
  const network = await admin.networks.create({ 'provider:network_type': 'vlan', 'provider:physical_network': 'foo' });
  const [segment] = await admin.segments.list({ network_id: network.id });
  const name = `Neutron segment id ${segment.id}`;
  const addresses = () => placement.named(name).inventories.IPV4_ADDRESS;
  cloud.nova.unknownHosts.add('compute1');
  const subnet = await admin.subnets.create({
    network_id: network.id,
    segment_id: segment.id,
    ip_version: 4,
    cidr: '10.0.0.0/28',
  });

  // The gateway, the allowance for DHCP, and the metadata port.
  await eventually(() => expect(addresses()).toMatchObject({ total: 14, reserved: 3, max_unit: 1 }));
  await eventually(async () => expect(await logged('Nova has no compute service on compute1')).toBe(1));
  cloud.nova.unknownHosts.clear();
  await eventually(() => expect(cloud.nova.aggregates).toMatchObject([{ name, hosts: ['compute1'] }]));
  expect(placement.named(name).aggregates).toEqual([cloud.nova.aggregates[0].uuid]);

  const fixed_ips = [{ subnet_id: subnet.id }];
  const ports = await placement.whileFailing(503, async () => {
    placement.providers = placement.providers.filter((provider) => provider.name !== name);
    const before = placement.requests.length;
    const made = await admin.ports.createMany(
      ['', 'compute:nova'].map((device_owner) => ({ network_id: network.id, fixed_ips, device_owner })),
    );
    await eventually(() => expect(placement.requests.length).toBeGreaterThan(before));
    return made;
  });
  await eventually(() => expect(addresses()).toMatchObject({ total: 14, reserved: 4 }));
  await eventually(() => expect(placement.named(name).aggregates).toEqual([cloud.nova.aggregates[0].uuid]));

  for (const port of ports) await admin.ports.delete(port);
  await liveness.whileStopped(() => admin.networks.delete(network));
  await eventually(() => expect([placement.named(name), cloud.nova.aggregates]).toEqual([undefined, []]));
});

it("moves a server's allocation with its ports' policies, also through an outage and a lack of capacity", async () => {
  const alice = cloud.member('alice');
  const [small, large, huge] = await Promise.all(
    [100, 300, 5000].map((min_kbps) => policyWith(cloud, alice, { minimum_bandwidth: { min_kbps } })),
  );
  const network = await alice.networks.create({ qos_policy_id: small.id });
  const [server, nic, elsewhere] = [randomUUID(), placement.add({ name: 'nic' }), randomUUID()];
  nic.inventories[EGRESS] = { total: 1000 };
  const [first, second] = await Promise.all(
    [1, 2].map(async () => {
      const port = await cloud.bind(await alice.portOn(network), 'compute1', server);
      const allocation = { [port.resource_request.same_subtree[0]]: nic.uuid };
      return cloud.novaUser().ports.update(port, { 'binding:profile': { allocation } });
    }),
  );
  const compute = { [elsewhere]: { resources: { VCPU: 2 } } };
  const holding = (kbps) => ({ ...compute, [nic.uuid]: { resources: { [EGRESS]: kbps } } });
  const untilHeld = (allocations) =>
    eventually(() => expect(placement.consumers.get(server).allocations).toEqual(allocations));
  placement.consumers.set(server, { generation: 1, allocations: holding(200) });

  placement.races = 2;
  await placement.whileStopped(() => alice.ports.update(first, { qos_policy_id: large.id }));
  await untilHeld(holding(400));
  const { resource_request, 'binding:profile': profile } = await admin.ports.show(first);
  expect(profile).toEqual({ allocation: { [resource_request.same_subtree[0]]: nic.uuid } });

  await alice.networks.update(network, { qos_policy_id: huge.id });
  await eventually(async () =>
    expect(await liveness.metric('deuteron_placement_refusals', { subject: 'allocation' })).toBe(1),
  );
  nic.inventories[EGRESS].total = 10_000;
  await untilHeld(holding(5300));

  await alice.networks.update(network, { qos_policy_id: null });
  await untilHeld(holding(300));
  await alice.ports.update(first, { qos_policy_id: null });
  await untilHeld(compute);
  expect((await admin.ports.show(second))['binding:profile']).toEqual({ allocation: {} });
});
