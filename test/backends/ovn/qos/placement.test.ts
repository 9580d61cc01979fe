import { randomUUID } from 'node:crypto';
import { eventually, Placement, startCloud } from '@deuteron/testing';
import { policyWith } from '../../../support/qos-policies.ts';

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

const reservations = () => cloud.sql("SELECT id FROM deuteron_outbox WHERE destination = 'placement-reserved'");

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

describe("a server's allocation", () => {
  const CONFLICT = [409, 'QosPlacementAllocationUpdateConflict'];
  const compute = { [randomUUID()]: { resources: { VCPU: 2 } } };

  /** Servers on one link of 1,000 kbit/s. Each has two ports, which their network's policy guarantees 100. */
  async function onOneLink(count = 1) {
    const alice = cloud.member('alice');
    const guarantee = async (min_kbps) => ({
      qos_policy_id: (await policyWith(cloud, alice, { minimum_bandwidth: { min_kbps } })).id,
    });
    const network = await alice.networks.create(await guarantee(100));
    const nic = placement.add({ name: `nic${cloud.nextNumber()}` });
    nic.inventories[EGRESS] = { total: 1000 };
    const holding = (kbps) => ({ ...compute, ...(kbps > 0 && { [nic.uuid]: { resources: { [EGRESS]: kbps } } }) });
    const boot = async () => {
      const id = randomUUID();
      const ports = await Promise.all(
        [1, 2].map(async () => {
          const port = await cloud.bind(await alice.portOn(network), 'compute1', id);
          const allocation = { [port.resource_request.same_subtree[0]]: nic.uuid };
          return cloud.novaUser().ports.update(port, { 'binding:profile': { allocation } });
        }),
      );
      placement.consumers.set(id, { generation: 1, allocations: holding(200) });
      const holds = (kbps) => expect(placement.consumers.get(id).allocations).toEqual(holding(kbps));
      const settlesAt = async (kbps) => {
        for (const destination of ['placement-reserved', 'placement', 'placement-refused'])
          await cloud.settled(destination);
        holds(kbps);
      };
      return { id, ports, holds, settlesAt };
    };
    return { alice, network, nic, guarantee, servers: await Promise.all(Array.from({ length: count }, boot)) };
  }

  it("grows with its ports' policies before the reply, and shrinks also through an outage", async () => {
    const { alice, network, nic, guarantee, servers } = await onOneLink();
    const [
      {
        ports: [first, second],
        holds,
        settlesAt,
      },
    ] = servers;

    placement.races = 2;
    await alice.ports.update(first, await guarantee(300));
    holds(400);
    const { resource_request, 'binding:profile': profile } = await admin.ports.show(first);
    expect(profile).toEqual({ allocation: { [resource_request.same_subtree[0]]: nic.uuid } });
    await alice.networks.update(network, await guarantee(700));
    holds(1000);

    await placement.whileStopped(() => alice.networks.update(network, { qos_policy_id: null }));
    await settlesAt(300);
    await alice.ports.update(first, { qos_policy_id: null });
    await settlesAt(0);
    expect((await admin.ports.show(second))['binding:profile']).toEqual({ allocation: {} });
  });

  it('cannot grow beyond the link, by any route', async () => {
    const { alice, network, guarantee, servers } = await onOneLink(2);
    const [port] = servers[0].ports;

    await expect(alice.ports.update(port, await guarantee(701))).rejects.toFailWith(...CONFLICT);
    expect(await admin.ports.show(port)).toMatchObject({
      qos_policy_id: null,
      'binding:profile': port['binding:profile'],
    });
    // There is room for the first server, which must then give it back.
    await expect(alice.networks.update(network, await guarantee(300))).rejects.toFailWith(...CONFLICT);
    expect((await alice.networks.show(network)).qos_policy_id).toBe(network.qos_policy_id);
    const rules = admin.qosPolicies.nested(network.qos_policy_id, 'minimum_bandwidth_rules');
    await expect(rules.update((await rules.list())[0], { min_kbps: 5000 })).rejects.toHaveStatus(501);
    await expect(rules.create({ min_kbps: 5000, direction: 'ingress' })).rejects.toHaveStatus(501);
    for (const server of servers) await server.settlesAt(200);

    await alice.ports.update(port, await guarantee(10));
    await servers[0].settlesAt(110);
    await alice.networks.update(network, await guarantee(300));
    await expect(alice.ports.update(port, { qos_policy_id: null })).rejects.toFailWith(...CONFLICT);
    await servers[0].settlesAt(310);
  });

  it.each([1, 2])('grows for only one of two requests at once, on %i server(s)', async (count) => {
    const { alice, guarantee, servers } = await onOneLink(count);
    const ports = [servers[0].ports[0], servers.at(-1).ports[1]];
    const large = await guarantee(600);

    const updates = await placement.whilePaused(async () => {
      const started = ports.map((port) => alice.request('PUT', `ports/${port.id}`, { body: { port: large } }));
      await eventually(async () => expect(await reservations()).toHaveLength(2));
      return started;
    });

    const statuses = (await Promise.all(updates)).map(({ status }) => status);
    expect(statuses.toSorted()).toEqual([200, 409]);
    for (const server of servers)
      await server.settlesAt(server.ports.includes(ports[statuses.indexOf(200)]) ? 700 : 200);
  });

  it('is given back when the update fails after Placement has agreed', async () => {
    const { alice, guarantee, servers } = await onOneLink();
    const [{ id, ports, settlesAt }] = servers;
    const large = await guarantee(600);

    const [update] = await placement.whilePaused(async () => {
      const started = alice.request('PUT', `ports/${ports[0].id}`, { body: { port: large } });
      await eventually(async () => expect(await reservations()).toHaveLength(1));
      await admin.qosPolicies.delete(large.qos_policy_id);
      return [started];
    });

    expect(await update).toFailWith(404, 'QosPolicyNotFound');
    await settlesAt(200);
    expect(placement.consumers.get(id).generation).toBe(3);
  });

  it('is left to a request that has reserved it, and given back once that has died', async () => {
    const { alice, nic, guarantee, servers } = await onOneLink();
    const [{ id, ports, holds, settlesAt }] = servers;
    const grown = [{ port_id: ports[0].id, provider: nic.uuid, resources: { [EGRESS]: 600 } }];
    await cloud.sql(
      `INSERT INTO deuteron_outbox (destination, items, created_at, held_until)
       VALUES ('placement-reserved', ?, NOW(6), NOW(6) + INTERVAL 1 HOUR)`,
      JSON.stringify([{ server: id, providers: [nic.uuid], grown }]),
    );
    placement.consumers.get(id).allocations[nic.uuid].resources[EGRESS] = 700;

    await alice.ports.update(ports[1], await guarantee(50));
    await cloud.settled('placement');
    holds(650);

    await cloud.sql("UPDATE deuteron_outbox SET held_until = NOW(6) WHERE destination = 'placement-reserved'");
    await settlesAt(150);
  });

  it('is made whole again when a policy changes while Nova attaches a port', async () => {
    const { alice, guarantee, servers } = await onOneLink();
    const [{ ports, holds, settlesAt }] = servers;
    const [first, attaching] = ports;
    // Nova has allocated for the port, and has yet to write that into its profile.
    await cloud.novaUser().ports.update(attaching, { 'binding:profile': {} });
    const small = await guarantee(50);
    // The server's second looks wait behind this row.
    const { insertId } = await cloud.sql(
      `INSERT INTO deuteron_outbox (destination, items, created_at, held_until)
       VALUES ('placement-refused', ?, NOW(6), NOW(6) + INTERVAL 1 HOUR)`,
      JSON.stringify([{ server: servers[0].id, providers: [], top_up: true }]),
    );

    await alice.ports.update(first, small);
    await eventually(() => holds(50));
    await cloud.novaUser().ports.update(attaching, { 'binding:profile': attaching['binding:profile'] });
    await cloud.sql('DELETE FROM deuteron_outbox WHERE id = ?', insertId);

    await settlesAt(150);
  });

  it('does not grow unless Placement agrees', async () => {
    const { alice, guarantee, servers } = await onOneLink();
    const [{ id, ports, settlesAt }] = servers;
    const large = await guarantee(300);
    const grow = () => alice.ports.update(ports[0], large);

    for (const status of [500, 404, 302, 200])
      await placement.whileFailing(status, () => expect(grow()).rejects.toHaveStatus(503));
    await settlesAt(200);
    placement.consumers.get(id).allocations = compute;
    await expect(grow()).rejects.toFailWith(400, 'PlacementAllocationRpNotExists');
    placement.consumers.delete(id);
    await expect(grow()).rejects.toFailWith(400, 'PlacementAllocationRemoved');
    expect((await alice.ports.show(ports[0])).qos_policy_id).toBeNull();
  });
});
