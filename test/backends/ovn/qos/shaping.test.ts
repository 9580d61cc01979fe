import { sharedCloud } from '@deuteron/testing';
import { policyWith } from '../../../support/qos-policies.ts';

const cloud = await sharedCloud();
const admin = cloud.admin();

async function qosOf(network) {
  const rows = await cloud.northbound.follow('QoS', (await cloud.northbound.switchOf(network)).qos_rules);
  return Object.fromEntries(
    rows.map(({ match, priority, bandwidth, action }) => [match, { priority, ...bandwidth, ...action }]),
  );
}

it("shapes a port by its own policy, or else by its network's, as their rules change", async () => {
  const alice = cloud.member('alice');
  const gold = await policyWith(cloud, alice, {
    bandwidth_limit: { max_kbps: 1000, max_burst_kbps: 80 },
    dscp_marking: { dscp_mark: 0 },
  });
  const silver = await policyWith(cloud, alice, { bandwidth_limit: { max_kbps: 30, direction: 'ingress' } });
  const network = await alice.networks.create();
  const [heir, own] = [await alice.portOn(network), await alice.portOn(network, { qos_policy_id: silver.id })];
  const [fromHeir, toOwn] = [`inport == "${heir.id}"`, `outport == "${own.id}"`];

  await alice.networks.update(network, { qos_policy_id: gold.id });
  expect(await qosOf(network)).toEqual({
    [fromHeir]: { priority: 2002, rate: 1000, burst: 80, dscp: 0 },
    [toOwn]: { priority: 2002, rate: 30 },
  });

  const limits = admin.collection('qos/alias-bandwidth-limit-rules');
  await limits.update(gold.rules[0], { max_kbps: 0 });
  await limits.update(silver.rules[0], { max_kbps: 40 });
  expect(await qosOf(network)).toEqual({
    [fromHeir]: { priority: 2002, dscp: 0 },
    [toOwn]: { priority: 2002, rate: 40 },
  });

  await alice.ports.delete(own);
  await alice.networks.update(network, { qos_policy_id: null });
  expect(await qosOf(network)).toEqual({});
});

it('queues a port with a minimum rate on a physical network', async () => {
  const alice = cloud.member('alice');
  const policy = await policyWith(cloud, alice, {
    bandwidth_limit: { max_kbps: 2000, max_burst_kbps: 100 },
    minimum_bandwidth: { min_kbps: 500 },
  });
  const network = await admin.networks.create({
    project_id: alice.projectId,
    'provider:network_type': 'vlan',
    'provider:physical_network': 'public',
    'provider:segmentation_id': cloud.nextNumber(),
  });
  const port = await alice.portOn(network, { qos_policy_id: policy.id });

  const queue = { qos_min_rate: '500000', qos_max_rate: '2000000', qos_burst: '100000' };
  expect((await cloud.northbound.portOf(port)).options).toEqual(queue);
  expect(await qosOf(network)).toEqual({});

  await admin.collection('qos/alias-minimum-bandwidth-rules').delete(policy.rules[1]);
  expect((await cloud.northbound.portOf(port)).options).toEqual({});
  expect(await qosOf(network)).toEqual({ [`inport == "${port.id}"`]: { priority: 2002, rate: 2000, burst: 100 } });
});

it("puts a floating IP's limit before its gateway's, and falls back on the external network's", async () => {
  const alice = cloud.member('alice');
  const [slow, fast, usual] = await Promise.all(
    [10, 20, 30].map((max_kbps) => policyWith(cloud, alice, { bandwidth_limit: { max_kbps } })),
  );
  const { network: outside } = await cloud.externalNetwork();
  const { network, subnet } = await alice.networkWithSubnet();
  const port = await alice.portOn(network);
  const gatewayWith = (qos_policy_id) => ({ external_gateway_info: { network_id: outside.id, qos_policy_id } });
  const router = await alice.routers.create(gatewayWith(slow.id));
  await alice.routers.act(router, 'add_router_interface', { subnet_id: subnet.id });
  const floating = await alice.floatingIps.create({
    floating_network_id: outside.id,
    port_id: port.id,
    qos_policy_id: fast.id,
  });

  const [gateway] = await admin.ports.list({ device_id: router.id, network_id: outside.id });
  const ofGateway = `inport == "${gateway.id}"`;
  const ofFloating = `${ofGateway} && ip4.src == ${floating.floating_ip_address} && is_chassis_resident("${port.id}")`;
  const rates = (first, second) => ({
    [ofFloating]: { priority: 2003, rate: first },
    [ofGateway]: { priority: 2002, rate: second },
  });
  expect(await qosOf(outside)).toEqual(rates(20, 10));
  expect(Object.keys(router).filter((name) => name.startsWith('qos_'))).toEqual([]);
  expect(await alice.routers.show(router)).toMatchObject({ qos_policy_id: slow.id, qos_network_policy_id: null });

  await alice.floatingIps.update(floating, { qos_policy_id: null });
  await alice.routers.update(router, gatewayWith(null));
  expect(await qosOf(outside)).toEqual({});
  await admin.networks.update(outside, { qos_policy_id: usual.id });
  await admin.collection('qos/alias-bandwidth-limit-rules').update(usual.rules[0], { max_kbps: 40 });
  expect(await qosOf(outside)).toEqual(rates(40, 40));
  expect(await alice.routers.show(router)).toMatchObject({ qos_policy_id: null, qos_network_policy_id: usual.id });

  await alice.floatingIps.update(floating, { port_id: null });
  expect(await alice.routers.update(router, { external_gateway_info: null })).not.toHaveProperty('qos_policy_id');
  expect(await qosOf(outside)).toEqual({});
});

it('leaves nothing in the outbox for a Placement that the cloud does not have', async () => {
  const alice = cloud.member('alice');
  const policy = await policyWith(cloud, alice, { minimum_bandwidth: { min_kbps: 10 } });
  const port = await cloud.bind(await alice.portOn(await alice.networks.create(), { qos_policy_id: policy.id }));
  const allocation = { [port.resource_request.same_subtree[0]]: crypto.randomUUID() };
  await cloud.novaUser().ports.update(port, { 'binding:profile': { allocation } });

  await alice.ports.update(port, { qos_policy_id: null });

  expect((await admin.ports.show(port))['binding:profile']).toEqual({ allocation: {} });
  await cloud.settled();
});
