import { sharedApi } from '@deuteron/testing';

const api = await sharedApi();

const addressesOf = (port) => port.fixed_ips.map(({ ip_address }) => ip_address).sort();
const pools = (...pairs) => pairs.map(([start, end]) => ({ start, end }));
const modes = (mode) => ({ ip_version: 6, ipv6_ra_mode: mode, ipv6_address_mode: mode });
const metadataPortOf = async (user, network) =>
  (await user.ports.list({ network_id: network.id, device_owner: 'network:distributed' }))[0];

it('fills in the gateway and the pools, and stores addresses in one spelling', async () => {
  const alice = api.member('alice');
  const network_id = (await alice.networks.create()).id;

  const subnets = await alice.subnets.createMany([
    { network_id, ip_version: 4, cidr: '10.0.0.77/24' },
    { network_id, ip_version: 4, cidr: '10.0.1.0/24', gateway_ip: '10.0.1.9', dns_nameservers: ['9.9.9.9', '1.1.1.1'] },
    { network_id, ip_version: 4, cidr: '10.0.2.0/31', gateway_ip: null, enable_dhcp: false },
    { network_id, ip_version: 6, cidr: '2001:0DB8:0::/120' },
  ]);

  expect(subnets).toMatchObject([
    { cidr: '10.0.0.0/24', gateway_ip: '10.0.0.1', allocation_pools: pools(['10.0.0.2', '10.0.0.254']) },
    {
      allocation_pools: pools(['10.0.1.1', '10.0.1.8'], ['10.0.1.10', '10.0.1.254']),
      dns_nameservers: ['9.9.9.9', '1.1.1.1'],
    },
    { allocation_pools: pools(['10.0.2.0', '10.0.2.1']), dns_publish_fixed_ip: false },
    { cidr: '2001:db8::/120', gateway_ip: '2001:db8::', allocation_pools: pools(['2001:db8::1', '2001:db8::ff']) },
  ]);
  expect((await alice.networks.show(network_id)).subnets).toEqual(subnets.map(({ id }) => id).sort());
});

describe('refuses, and does not store,', () => {
  const alice = api.member('alice');
  let network;
  beforeAll(async () => ({ network } = await alice.networkWithSubnet({ cidr: '10.9.0.0/24' })));

  it.each([
    ['an overlap', { cidr: '10.9.0.0/16' }, 400, 'InvalidInput'],
    ['no block', { cidr: undefined }, 400, 'BadRequest'],
    ['a prefix length of 0', { cidr: '0.0.0.0/0', enable_dhcp: false }, 400, 'InvalidInput'],
    ['DHCP in a /31', { cidr: '10.0.0.0/31' }, 400, 'InvalidInput'],
    ['DHCP on multicast', { cidr: '224.0.0.0/24' }, 400, 'InvalidInput'],
    ['a gateway past the last address', { cidr: '255.255.255.255/32', enable_dhcp: false }, 409, 'IpamValueInvalid'],
    ['the broadcast address as gateway', { gateway_ip: '10.0.0.255' }, 400, 'InvalidInput'],
    ['a name server of the other version', { dns_nameservers: ['2001:db8::53'] }, 400, 'InvalidInput'],
    [
      'six name servers',
      { dns_nameservers: [1, 2, 3, 4, 5, 6].map((n) => `192.0.2.${n}`) },
      400,
      'DNSNameServersExhausted',
    ],
    ['a falling pool', { allocation_pools: pools(['10.0.0.9', '10.0.0.5']) }, 400, 'InvalidAllocationPool'],
    ['a pool outside', { allocation_pools: pools(['10.0.0.9', '10.0.0.255']) }, 400, 'OutOfBoundsAllocationPool'],
    [
      'the gateway in a pool',
      { allocation_pools: pools(['10.0.0.1', '10.0.0.5']) },
      409,
      'GatewayConflictWithAllocationPools',
    ],
    [
      'pools that overlap',
      { allocation_pools: pools(['10.0.0.9', '10.0.0.20'], ['10.0.0.5', '10.0.0.9']) },
      409,
      'OverlappingAllocationPools',
    ],
    ['an IPv6 mode on IPv4', { ipv6_ra_mode: 'slaac' }, 400, 'InvalidInput'],
    ['SLAAC outside a /64', { ...modes('slaac'), cidr: '2001:db8::/80' }, 400, 'InvalidInput'],
    ['SLAAC without DHCP', { ...modes('slaac'), cidr: '2001:db8::/64', enable_dhcp: false }, 400, 'InvalidInput'],
    ['delegation for IPv4', { cidr: undefined, subnetpool_id: 'prefix_delegation' }, 400, 'BadRequest'],
  ])('%s', async (_, attributes, status, type) => {
    const subnet = { network_id: network.id, ip_version: 4, cidr: '10.0.0.0/24', ...attributes };

    await expect(alice.subnets.create(subnet)).rejects.toFailWith(status, type);
    expect(await alice.subnets.list({ network_id: network.id })).toHaveLength(1);
  });
});

it('lets one of several racing subnets have a block', async () => {
  const alice = api.member('alice');
  const network_id = (await alice.networks.create()).id;

  const outcomes = await Promise.allSettled(
    [22, 23, 24, 25].map((length) => alice.subnets.create({ network_id, ip_version: 4, cidr: `10.0.0.0/${length}` })),
  );

  expect(outcomes.map(({ reason }) => reason?.status ?? 201).sort()).toEqual([201, 400, 400, 400]);
});

it('brings back a deleted metadata port with the next subnet', async () => {
  const alice = api.member('alice');
  const { network } = await alice.networkWithSubnet();
  await api.admin().ports.delete(await metadataPortOf(alice, network));

  await alice.subnets.create({ network_id: network.id, ip_version: 4, cidr: '10.0.1.0/24' });

  expect(addressesOf(await metadataPortOf(alice, network))).toEqual(['10.0.0.2', '10.0.1.2']);
});

it('refuses prefix delegation, and still serves a subnet that Neutron left waiting for a prefix', async () => {
  const alice = api.member('alice');
  const subnet = { network_id: (await alice.networks.create()).id, ...modes('slaac') };

  await expect(alice.subnets.create({ ...subnet, subnetpool_id: 'prefix_delegation' })).rejects.toFailWith(
    400,
    'BadRequest',
    'Prefix delegation is not available',
  );

  const { id } = await alice.subnets.create({ ...subnet, cidr: '2001:db8:1::/64' });
  await api.sql(
    "UPDATE subnets SET cidr = '::/64', gateway_ip = '::', subnetpool_id = 'prefix_delegation' WHERE id = ?",
    id,
  );
  const delegated = await alice.subnets.update(id, { name: 'waiting' });
  expect(delegated).toMatchObject({ cidr: '::/64', subnetpool_id: 'prefix_delegation' });
  await expect(alice.subnets.create({ ...subnet, cidr: '2001:db8::/64' })).rejects.toFailWith(
    400,
    'NetworkSubnetPoolAffinityError',
  );
});

it('names the port that keeps a subnet in use, and goes on allocating from it', async () => {
  const alice = api.member('alice');
  const { network, subnet } = await alice.networkWithSubnet();
  const port = await alice.portOn(network);

  await expect(alice.subnets.delete(subnet)).rejects.toFailWith(409, 'SubnetInUse', port.id);

  expect((await alice.portOn(network)).fixed_ips).toHaveLength(1);
});

it('keeps a gateway that a router holds', async () => {
  const alice = api.member('alice');
  const { subnet } = await alice.networkWithSubnet();
  await alice.routers.act(await alice.routers.create(), 'add_router_interface', { subnet_id: subnet.id });

  for (const gateway_ip of [null, '192.0.2.1'])
    await expect(alice.subnets.update(subnet, { gateway_ip })).rejects.toFailWith(409, 'GatewayIpInUse');

  expect((await alice.subnets.show(subnet)).gateway_ip).toBe('10.0.0.1');
});

it("shows a subnet to those whom its network is shared with, and lets only the network's owner add one", async () => {
  const [alice, bob] = [api.member('alice'), api.member('bob')];
  const { network, subnet } = await alice.networkWithSubnet();
  const addOne = () => bob.subnets.create({ network_id: network.id, ip_version: 4, cidr: '10.0.1.0/24' });
  await expect(bob.subnets.show(subnet)).rejects.toFailWith(404, 'SubnetNotFound');
  await expect(addOne()).rejects.toFailWith(404, 'NetworkNotFound');

  await alice.rbacPolicies.create({
    object_type: 'network',
    object_id: network.id,
    action: 'access_as_shared',
    target_tenant: bob.projectId,
  });

  expect(await bob.subnets.list({ network_id: network.id, shared: true })).toMatchObject([{ id: subnet.id }]);
  await expect(addOne()).rejects.toHaveStatus(403);
  await expect(bob.subnets.delete(subnet)).rejects.toHaveStatus(403);
});

it("shows an external network's subnets to every project", async () => {
  const { subnet } = await api.admin().networkWithSubnet({ cidr: '198.51.100.0/24' }, { 'router:external': true });

  expect(await api.member('bob').subnets.show(subnet)).toMatchObject({ 'router:external': true });
});
