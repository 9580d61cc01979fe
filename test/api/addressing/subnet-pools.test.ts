import { sharedApi } from '@deuteron/testing';

const api = await sharedApi();

async function subnetFrom(user, pool, attributes = {}) {
  const { network_id = (await user.networks.create()).id } = attributes;
  return user.subnets.create({ ip_version: pool.ip_version, subnetpool_id: pool.id, ...attributes, network_id });
}

it('hands out different blocks to racing requests until it is full', async () => {
  const alice = api.member('alice');
  const pool = await alice.subnetPools.create({
    name: 'pool',
    prefixes: ['10.0.0.128/25', '10.0.0.0/25'],
    default_prefixlen: 26,
  });
  expect(pool).toMatchObject({ prefixes: ['10.0.0.0/24'], ip_version: 4, min_prefixlen: '8', max_prefixlen: '32' });

  const outcomes = await Promise.allSettled([1, 2, 3, 4, 5].map(() => subnetFrom(alice, pool)));

  expect(outcomes.map(({ value, reason }) => value?.cidr ?? `${reason.status} ${reason.type}`).sort()).toEqual([
    '10.0.0.0/26',
    '10.0.0.128/26',
    '10.0.0.192/26',
    '10.0.0.64/26',
    '409 SubnetAllocationError',
  ]);
  await expect(alice.subnetPools.delete(pool)).rejects.toFailWith(400, 'SubnetPoolDeleteError');
});

it('takes a cidr, a length or a gateway as the wish, within its bounds', async () => {
  const alice = api.member('alice');
  const bounds = { min_prefixlen: 24, max_prefixlen: 28 };
  const pool = await alice.subnetPools.create({ name: 'pool', prefixes: ['10.0.0.0/16'], ...bounds });
  const network_id = (await alice.networks.create()).id;
  const ask = (wish) => subnetFrom(alice, pool, { network_id, ...wish });

  expect((await ask({ cidr: '10.0.7.0/25' })).cidr).toBe('10.0.7.0/25');
  expect((await ask({ prefixlen: 26 })).cidr).toBe('10.0.7.128/26');
  expect((await ask({ gateway_ip: '10.0.9.254' })).cidr).toBe('10.0.9.0/24');
  await expect(ask({ cidr: '10.1.0.0/24' })).rejects.toFailWith(409, 'SubnetAllocationError');
  await expect(ask({ prefixlen: 20 })).rejects.toFailWith(400, 'MinPrefixSubnetAllocationError');
  await expect(ask({ prefixlen: 999, gateway_ip: '10.0.0.1' })).rejects.toFailWith(
    400,
    'MaxPrefixSubnetAllocationError',
  );
  await expect(ask({ cidr: '10.2.0.0/24', subnetpool_id: null })).rejects.toFailWith(
    400,
    'NetworkSubnetPoolAffinityError',
  );
});

it("counts a shared pool's quota for each project", async () => {
  const [alice, bob] = [api.member('alice'), api.member('bob')];
  const pool = await api
    .admin()
    .subnetPools.create({ name: 'six', prefixes: ['2001:db8::/48'], shared: true, default_quota: 1 });

  expect(await subnetFrom(alice, pool)).toMatchObject({ cidr: '2001:db8::/64', gateway_ip: '2001:db8::1' });
  await expect(subnetFrom(alice, pool)).rejects.toFailWith(409, 'SubnetPoolQuotaExceeded');
  expect((await subnetFrom(bob, pool)).cidr).toBe('2001:db8:0:1::/64');
});

it('has one default pool for an IP version', async () => {
  const [alice, admin] = [api.member('alice'), api.admin()];
  const attributes = { name: 'default', prefixes: ['10.8.0.0/16'], min_prefixlen: 24, shared: true, is_default: true };

  const outcomes = await Promise.allSettled([1, 2].map(() => admin.subnetPools.create(attributes)));
  const [pool, ...others] = outcomes.flatMap(({ value }) => value ?? []);
  const subnet = await subnetFrom(alice, pool, { subnetpool_id: undefined, use_default_subnetpool: true });
  await admin.subnetPools.update(pool, { is_default: false });

  expect(others).toEqual([]);
  expect(subnet).toMatchObject({ subnetpool_id: pool.id, cidr: '10.8.0.0/24' });
});

it('grows, and gives up only what no subnet uses', async () => {
  const alice = api.member('alice');
  const pool = await alice.subnetPools.create({ name: 'pool', prefixes: ['10.0.0.0/24'], default_prefixlen: 25 });
  const subnet = await subnetFrom(alice, pool);
  const act = (action, ...prefixes) => alice.subnetPools.act(pool, action, { prefixes });

  expect(await act('add_prefixes', '10.0.1.0/24')).toEqual({ prefixes: ['10.0.0.0/23'] });
  expect(await act('remove_prefixes', '10.0.0.128/25')).toEqual({ prefixes: ['10.0.0.0/25', '10.0.1.0/24'] });
  await expect(act('remove_prefixes', '10.0.0.0/26')).rejects.toFailWith(
    400,
    'IllegalSubnetPoolPrefixUpdate',
    subnet.id,
  );
  await expect(act('add_prefixes', '2001:db8::/48')).rejects.toFailWith(400, 'PrefixVersionMismatch');
  await expect(alice.subnetPools.update(pool, { prefixes: ['10.0.1.0/24'] })).rejects.toHaveStatus(400);
});

it("takes in a network's subnets, which puts them in its scope", async () => {
  const [alice, bob] = [api.member('alice'), api.member('bob')];
  const scope = await alice.addressScopes.create({ ip_version: 4 });
  const pool = await alice.subnetPools.create({ name: 'pool', prefixes: ['10.0.1.0/24'], address_scope_id: scope.id });
  const { network, subnet } = await alice.networkWithSubnet();
  const onboard = ({ id }) => alice.subnetPools.act(pool, 'onboard_network_subnets', { network_id: id });

  expect(await onboard(network)).toEqual([{ id: subnet.id, cidr: '10.0.0.0/24' }]);

  expect((await alice.subnetPools.show(pool)).prefixes).toEqual(['10.0.0.0/23']);
  expect((await alice.networks.show(network)).ipv4_address_scope).toBe(scope.id);
  await expect(onboard((await alice.networkWithSubnet()).network)).rejects.toFailWith(400, 'IllegalSubnetPoolUpdate');
  await expect(onboard(await bob.networks.create())).rejects.toHaveStatus(403);
});

it("keeps a scope's pools apart, and a network within one scope", async () => {
  const alice = api.member('alice');
  const [scope, other] = await alice.addressScopes.createMany([{ ip_version: 4 }, { ip_version: 4 }]);
  const poolIn = ({ id }, prefix) =>
    alice.subnetPools.create({ name: 'pool', prefixes: [prefix], min_prefixlen: 24, address_scope_id: id });
  const [first, second] = [await poolIn(scope, '10.0.0.0/16'), await poolIn(scope, '10.1.0.0/16')];
  const { network_id } = await subnetFrom(alice, first);
  await subnetFrom(alice, second, { network_id });

  await expect(poolIn(scope, '10.0.5.0/24')).rejects.toFailWith(409, 'AddressScopePrefixConflict', first.id);
  await expect(subnetFrom(alice, await poolIn(other, '10.2.0.0/16'), { network_id })).rejects.toFailWith(
    400,
    'NetworkAddressScopeAffinityError',
  );
  await expect(alice.subnetPools.update(first, { address_scope_id: other.id })).rejects.toFailWith(
    400,
    'NetworkAddressScopeAffinityError',
  );
  await expect(alice.addressScopes.delete(scope)).rejects.toFailWith(409, 'AddressScopeInUse');
  expect((await alice.subnetPools.update(first, { name: 'renamed' })).name).toBe('renamed');
});
