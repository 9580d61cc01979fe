import { sharedApi } from '@deuteron/testing';

const api = await sharedApi();
const alice = api.member('alice');
const found = async (collection, filter) =>
  (await collection.list({ project_id: alice.projectId, ...filter })).map(({ id }) => id);

it.each([
  [4, 'cidr', '10.43.0.11/24', '10.43.0.0/24'],
  [4, 'cidr', '10.44.0.0/255.255.255.0', '10.44.0.0/24'],
  [6, 'cidr', '2001:0DB8:0:43::11/64', '2001:db8:0:43::/64'],
  [6, 'gateway_ip', '2001:DB8:0:0:0:0:0:1', '2001:db8::1'],
])('finds an IPv%d subnet by the %s %s that it was made with', async (ip_version, attribute, sent, stored) => {
  const { subnet } = await alice.networkWithSubnet({ ip_version, cidr: '2001:db8::/64', [attribute]: sent });

  expect(subnet[attribute]).toBe(stored);
  for (const text of [sent, stored]) expect(await found(alice.subnets, { [attribute]: text })).toEqual([subnet.id]);
});

it.each([
  ['FA-16-3E-00-0A-01', 'fa:16:3e:00:0a:01'],
  ['fa16.3e00.0a02', 'fa:16:3e:00:0a:02'],
  ['fa:16:3e:0:a:3', 'fa:16:3e:00:0a:03'],
])('finds a port by the MAC address %s that it was made with', async (mac_address, stored) => {
  const port = await alice.portOn(await alice.networks.create(), { mac_address });

  expect(port.mac_address).toBe(stored);
  expect(await found(alice.ports, { mac_address, id: port.id.toUpperCase() })).toEqual([port.id]);
});

describe('a security group rule', () => {
  async function groupWith(criteria) {
    const { id: security_group_id } = await alice.securityGroups.create({ name: 'spelled' });
    const rules = alice.collection('security-group-rules');
    const place = { security_group_id, direction: 'ingress' };
    const rule = await rules.create({ ...place, ...criteria });
    await rules.create({ ...place, protocol: 'udp', remote_ip_prefix: '192.0.2.0/24' });
    return { rule, find: (filter) => found(rules, { ...place, ...filter }) };
  }

  it.each([
    ['IPv4', 'remote_ip_prefix', '10.0.0.1', '10.0.0.1/32'],
    ['IPv4', 'remote_ip_prefix', '10.0.0.0/255.0.0.0', '10.0.0.0/8'],
    ['IPv6', 'remote_ip_prefix', '::10.0.0.1', '::10.0.0.1/128'],
    ['IPv6', 'remote_ip_prefix', '::FFFF:a00:0/120', '::ffff:10.0.0.0/120'],
    ['IPv4', 'protocol', '006', '6'],
    ['IPv4', 'protocol', 'any', null],
    ['IPv6', 'protocol', 'ICMPv6', 'ipv6-icmp'],
  ])('for %s is found by the %s %s that it was made with', async (ethertype, attribute, sent, stored) => {
    const { rule, find } = await groupWith({ ethertype, [attribute]: sent });

    expect(rule[attribute]).toBe(stored);
    expect(await find({ [attribute]: sent })).toEqual([rule.id]);
  });

  it('is found by a prefix that Neutron stored as it was sent, and by no text that is not a prefix', async () => {
    const remote_ip_prefix = '2001:0db8:0::/64';
    const { rule, find } = await groupWith({ ethertype: 'IPv6', remote_ip_prefix });
    await api.sql('UPDATE securitygrouprules SET remote_ip_prefix = ? WHERE id = ?', remote_ip_prefix, rule.id);

    expect(await find({ remote_ip_prefix })).toEqual([rule.id]);
    expect(await find({ remote_ip_prefix: 'nowhere' })).toEqual([]);
    await alice.collection('security-group-rules').delete(rule);
  });
});

it('reads null as the default for a flavor, and an empty text as no gateway', async () => {
  const flavors = api.admin().collection('flavors');
  const flavor = await flavors.create({ name: 'plain', service_type: 'L3_ROUTER_NAT', enabled: null });
  await flavors.delete(flavor);

  expect(flavor.enabled).toBe(true);
  expect(await alice.routers.create({ external_gateway_info: '' })).toMatchObject({ external_gateway_info: null });
});

it('reads null as an empty list of allocation pools', async () => {
  const { subnet } = await alice.networkWithSubnet({ cidr: '10.45.0.0/24', allocation_pools: null });

  expect(subnet.allocation_pools).toEqual([{ start: '10.45.0.2', end: '10.45.0.254' }]);
  expect((await alice.subnets.update(subnet, { allocation_pools: null })).allocation_pools).toEqual([]);
});
