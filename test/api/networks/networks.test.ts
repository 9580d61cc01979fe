import { sharedApi } from '@deuteron/testing';

const api = await sharedApi();
const vlan = (physical_network, id) => ({
  'provider:network_type': 'vlan',
  'provider:physical_network': physical_network,
  'provider:segmentation_id': id,
});

it.each([
  [{ 'provider:network_type': 'vxlan' }, 1450],
  [{ 'provider:network_type': 'vlan', 'provider:physical_network': 'public' }, 1500],
  [
    {
      segments: [
        { 'provider:network_type': 'geneve' },
        { 'provider:network_type': 'vlan', 'provider:physical_network': 'public' },
      ],
    },
    1442,
  ],
])('gives %j the MTU that all its segments carry', async (provider, mtu) => {
  const admin = api.admin();
  const network = await admin.networks.create(provider);

  expect(network.mtu).toBe(mtu);
  await expect(admin.networks.update(network, { mtu: mtu + 1 })).rejects.toFailWith(
    400,
    'InvalidInput',
    new RegExp(`maximum is ${mtu}`),
  );
});

it('keeps the MTU large enough for its subnets', async () => {
  const alice = api.member('alice');
  const { network } = await alice.networkWithSubnet({ cidr: '2001:db8::/64' });

  await expect(alice.networks.update(network, { mtu: 1279 })).rejects.toFailWith(409, 'NetworkMTUSubnetConflict');
});

it('hands out each VLAN of a range once, also to concurrent requests, and takes it back', async () => {
  const admin = api.admin();

  const outcomes = await Promise.allSettled(Array.from({ length: 12 }, () => admin.networks.create(vlan('foo'))));

  const made = outcomes.flatMap(({ value }) => value ?? []);
  expect(made.map((network) => network['provider:segmentation_id']).sort((a, b) => a - b)).toEqual([
    1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
  ]);
  for (const { reason } of outcomes.filter(({ status }) => status === 'rejected'))
    expect(reason).toFailWith(503, 'NoNetworkAvailable');
  await expect(admin.networks.create(vlan('foo', 3))).rejects.toFailWith(409, 'VlanIdInUse');

  await Promise.all(made.map((network) => admin.networks.delete(network)));
  await admin.networks.delete(await admin.networks.create(vlan('foo', 3)));
});

it('stays shared while another project uses it, and names the ports that keep it from going', async () => {
  const [admin, bob] = [api.admin(), api.member('bob')];
  const network = await admin.networks.create({ shared: true });
  const guest = await bob.portOn(network);

  await expect(admin.networks.update(network, { shared: false })).rejects.toFailWith(409, 'InvalidSharedSetting');
  await expect(admin.networks.delete(network)).rejects.toFailWith(409, 'NetworkInUse', new RegExp(guest.id));

  await bob.ports.delete(guest);
  await admin.networks.update(network, { shared: false });
  await expect(bob.portOn(network)).rejects.toFailWith(404, 'NetworkNotFound');
});

it('makes only one of several concurrent networks the default external one', async () => {
  const admin = api.admin();

  const outcomes = await Promise.allSettled(
    [1, 2, 3, 4].map(() => admin.networks.create({ 'router:external': true, is_default: true })),
  );

  const made = outcomes.flatMap(({ value }) => value ?? []);
  await Promise.all(made.map((network) => admin.networks.delete(network)));
  expect(made).toMatchObject([{ is_default: true }]);
  for (const { reason } of outcomes.filter(({ status }) => status === 'rejected'))
    expect(reason).toFailWith(409, 'DefaultExternalNetworkExists');
});

it('refuses a type that is configured but that no mechanism driver carries', async () => {
  const admin = api.admin().via(await api.addGateway({ ml2: { type_drivers: 'geneve,gre' } }));

  await expect(
    admin.networks.create({ 'provider:network_type': 'gre', 'provider:segmentation_id': 7 }),
  ).rejects.toFailWith(400, 'InvalidInput', /use one of geneve\./);
});
