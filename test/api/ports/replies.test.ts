/** A reply is read in the round trip of the request's writes, so it must still show every one of them. */
import { sharedApi } from '@deuteron/testing';
import * as fc from 'fast-check';

const api = await sharedApi();
const admin = api.admin();
const { network, subnet } = await admin.networkWithSubnet();
const groups = [await admin.securityGroups.create(), await admin.securityGroups.create()].map(({ id }) => id);
const policy = await admin.qosPolicies.create({ name: 'replies' });

const someOf = (attributes, requiredKeys = []) => fc.record(attributes, { requiredKeys, noNullPrototype: true });
const word = fc.constantFrom('', 'a', 'b');
const portAttributes = someOf({
  name: word,
  description: word,
  admin_state_up: fc.boolean(),
  device_id: word,
  dns_name: fc.constantFrom('', 'web', 'db'),
  fixed_ips: fc.constantFrom([], [{ subnet_id: subnet.id }], [{ subnet_id: subnet.id }, { subnet_id: subnet.id }]),
  security_groups: fc.subarray(groups),
  allowed_address_pairs: fc.subarray([{ ip_address: '192.0.2.1' }, { ip_address: '198.51.100.0/24' }]),
  extra_dhcp_opts: fc.subarray([{ opt_name: 'mtu', opt_value: '1400' }]),
  qos_policy_id: fc.constantFrom(null, policy.id),
  'binding:host_id': fc.constantFrom('', 'compute1', 'unknown-host'),
});

it("answers a port's create and updates with what a later GET shows", async () => {
  const stories = await fc.sample(fc.tuple(portAttributes, portAttributes, portAttributes), { seed: 1, numRuns: 15 });
  for (const [attributes, ...patches] of stories) {
    const port = await admin.portOn(network, attributes);
    expect(port).toEqual(await admin.ports.show(port));
    for (const patch of patches) expect(await admin.ports.update(port, patch)).toEqual(await admin.ports.show(port));
    await admin.ports.delete(port);
    await expect(admin.ports.show(port)).rejects.toHaveStatus(404);
  }
});

it('answers a bulk create of ports with what later GETs show', async () => {
  const bodies = await fc.sample(portAttributes, { seed: 2, numRuns: 8 });

  const ports = await admin.ports.createMany(bodies.map((body) => ({ network_id: network.id, ...body })));

  expect(ports).toHaveLength(bodies.length);
  expect(ports).toEqual(await Promise.all(ports.map((port) => admin.ports.show(port))));
});

it("answers a rule's create with what a later GET shows", async () => {
  const criteria = someOf(
    {
      direction: fc.constantFrom('ingress', 'egress'),
      description: word,
      remote_ip_prefix: fc.constantFrom(null, '192.0.2.7/24'),
    },
    ['direction'],
  );
  for (const [index, body] of (await fc.sample(criteria, { seed: 3, numRuns: 8 })).entries()) {
    const ports = { protocol: 'tcp', port_range_min: index + 1, port_range_max: index + 1 };
    const rule = await admin.securityGroupRules.create({ security_group_id: groups[0], ...ports, ...body });
    expect(rule).toEqual(await admin.securityGroupRules.show(rule));
  }
});
