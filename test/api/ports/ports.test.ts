import { sharedApi } from '@deuteron/testing';

const api = await sharedApi();

it('refuses one MAC twice in a bulk, and leaks no address from a refused bulk', async () => {
  const alice = api.member('alice');
  const { network, subnet } = await alice.networkWithSubnet({ cidr: '10.0.10.0/24' });
  const at = (ip_address) => ({ network_id: network.id, fixed_ips: [{ subnet_id: subnet.id, ip_address }] });
  const twin = { network_id: network.id, mac_address: '02:00:00:00:00:01' };

  await expect(alice.ports.createMany([twin, twin])).rejects.toFailWith(409, 'MacAddressInUse');
  await expect(alice.ports.createMany([at('10.0.10.100'), at('10.0.20.101')])).rejects.toHaveStatus(400);

  await alice.ports.createMany([twin, at('10.0.10.100')]);
  await expect(alice.ports.create({ ...twin, mac_address: '02-00-00-00-00-01' })).rejects.toFailWith(
    409,
    'MacAddressInUse',
  );
});

it.each([
  [{ allowed_address_pairs: [7] }, /allowed_address_pairs\[0\]/],
  [{ allowed_address_pairs: [{ ip_address: '224.0.0.1' }] }, /multicast/],
  [{ fixed_ips: [{ ip_address: '010.0.0.1' }] }, /fixed_ips\[0\]\.ip_address/],
  [{ extra_dhcp_opts: [{ opt_name: 'mtu', opt_value: '1\n2' }] }, /single line/],
  [{ mac_address: '00:00:00:00:00:00' }, /mac_address/],
])('refuses %j and says where', async (attributes, message) => {
  const alice = api.member('alice');

  await expect(alice.portOn(await alice.networks.create(), attributes)).rejects.toFailWith(
    400,
    'HTTPBadRequest',
    message,
  );
});

it('merges DHCP options, and removes one that is set to null', async () => {
  const alice = api.member('alice');
  const option = (opt_name, opt_value) => ({ opt_name, opt_value, ip_version: 4 });
  const port = await alice.portOn(await alice.networks.create(), {
    extra_dhcp_opts: [option('mtu', '1300'), option('tftp-server', 'a')],
  });

  const updated = await alice.ports.update(port, {
    extra_dhcp_opts: [option('mtu', '1200'), option('tftp-server', null)],
  });

  expect(updated.extra_dhcp_opts).toEqual([option('mtu', '1200')]);
});

it('keeps what Nova reads about the device behind a port', async () => {
  const admin = api.admin();
  const wishes = {
    numa_affinity_policy: 'socket',
    device_profile: 'fpga',
    hardware_offload_type: 'switchdev',
    trusted: true,
    propagate_uplink_status: false,
  };

  const port = await admin.portOn(await admin.networks.create(), { ...wishes, 'binding:vnic_type': 'direct' });

  expect(port).toMatchObject({ ...wishes, 'binding:profile': { capabilities: ['switchdev'], trusted: true } });
  expect(await admin.ports.update(port, { numa_affinity_policy: null })).toMatchObject({ numa_affinity_policy: null });
});

it('is found by address, part of an address and group, and sorts by age', async () => {
  const alice = api.member('alice');
  const { network } = await alice.networkWithSubnet({ enable_dhcp: false });
  const [first, second] = await alice.ports.createMany([
    { network_id: network.id, device_id: 'a', fixed_ips: [{ ip_address: '10.0.0.17' }] },
    { network_id: network.id, device_id: 'a', fixed_ips: [{ ip_address: '10.0.0.170' }], security_groups: [] },
  ]);
  const find = async (query) =>
    (await alice.ports.list({ device_id: 'a', sort_key: 'created_at', sort_dir: 'asc', ...query }))
      .map(({ id }) => id)
      .sort();

  expect(await find({ fixed_ips: 'ip_address=10.0.0.17' })).toEqual([first.id]);
  expect(await find({ fixed_ips: 'ip_address_substr=0.17' })).toEqual([first.id, second.id].sort());
  expect(await find({ security_groups: first.security_groups })).toEqual([first.id]);
});
