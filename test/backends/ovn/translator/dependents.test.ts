import { eventually, sharedCloud } from '@deuteron/testing';

const cloud = await sharedCloud();
const { northbound } = cloud;

async function dhcpOptionsOf(port) {
  const [row] = await northbound.follow('DHCP_Options', (await northbound.portOf(port)).dhcpv4_options);
  return row.options;
}

it("carries a network's new MTU to its subnets, its metadata port and ports with their own DHCP options", async () => {
  const alice = cloud.member('alice');
  const { network, subnet } = await alice.networkWithSubnet();
  const booting = await alice.portOn(network, { extra_dhcp_opts: [{ opt_name: 'bootfile-name', opt_value: 'pxe.0' }] });
  const [metadata] = await alice.ports.list({ network_id: network.id, device_owner: 'network:distributed' });

  await alice.networks.update(network, { mtu: 1300 });

  expect((await northbound.dhcpOptionsOf(subnet)).options.mtu).toBe('1300');
  expect(await dhcpOptionsOf(booting)).toMatchObject({ mtu: '1300', bootfile_name: '"pxe.0"' });
  expect((await northbound.portOf(metadata)).external_ids['neutron:mtu']).toBe('1300');
});

it("follows a subnet's DHCP being turned off and on", async () => {
  const alice = cloud.member('alice');
  const { network, subnet } = await alice.networkWithSubnet();
  const port = await alice.portOn(network);
  const { server_mac } = await dhcpOptionsOf(port);

  await alice.subnets.update(subnet, { enable_dhcp: false });
  expect(await northbound.portOf(port)).toMatchObject({ dhcpv4_options: null });

  await alice.subnets.update(subnet, { enable_dhcp: true });
  expect(await dhcpOptionsOf(port)).toMatchObject({ server_mac, router: '10.0.0.1' });
});

it('makes a port virtual while it has parents, whichever came first', async () => {
  const alice = cloud.member('alice');
  const { network } = await alice.networkWithSubnet();
  const claiming = { allowed_address_pairs: [{ ip_address: '10.0.0.200' }] };
  const active = await alice.portOn(network, claiming);
  const vip = await alice.portOn(network, { fixed_ips: [{ ip_address: '10.0.0.200' }] });
  const parents = async () => (await northbound.portOf(vip)).options['virtual-parents']?.split(',');
  expect(await northbound.portOf(vip)).toMatchObject({ type: 'virtual', options: { 'virtual-ip': '10.0.0.200' } });

  const backup = await alice.portOn(network, claiming);
  expect(await parents()).toEqual([active.id, backup.id].sort());

  await alice.ports.update(active, { allowed_address_pairs: [] });
  expect(await parents()).toEqual([backup.id]);

  await alice.ports.delete(backup);
  expect((await northbound.portOf(vip)).type).toBe('');
});

it('names the host of a port only while the port is up there', async () => {
  const alice = cloud.member('alice');
  const port = await alice.portOn((await alice.networkWithSubnet()).network);
  const hostId = async () => (await northbound.portOf(port)).external_ids['neutron:host_id'];

  await cloud.bind(port, 'compute1');
  expect(await hostId()).toBeUndefined();
  await cloud.plug(port, 'compute1');
  await eventually(async () => expect(await hostId()).toBe('compute1'));
  await cloud.unplug(port, 'compute1');
  await eventually(async () => expect(await hostId()).toBeUndefined());
});

it("gives a network's external ports one chassis group, which goes with the network", async () => {
  const admin = cloud.admin();
  const { network } = await admin.networkWithSubnet();
  const ports = await admin.ports.createMany(
    ['direct', 'baremetal'].map((vnic) => ({ network_id: network.id, 'binding:vnic_type': vnic })),
  );

  const group = await northbound.find('HA_Chassis_Group', { name: `neutron-${network.id}` });
  for (const port of ports)
    expect(await northbound.portOf(port)).toMatchObject({ type: 'external', ha_chassis_group: group._uuid });

  for (const port of ports) await admin.ports.delete(port);
  await admin.networks.delete(network);
  expect(await northbound.find('HA_Chassis_Group', { name: group.name })).toBeUndefined();
});

it("keeps upstream's record of revisions", async () => {
  const alice = cloud.member('alice');
  const network = await alice.networks.update(await alice.networks.create({}), { name: 'revised' });
  const recorded = () =>
    cloud.sql('SELECT resource_type, revision_number FROM ovn_revision_numbers WHERE resource_uuid = ?', network.id);

  await cloud.settled('ovn');
  expect(await recorded()).toEqual([{ resource_type: 'networks', revision_number: network.revision_number }]);

  await alice.networks.delete(network);
  await cloud.settled('ovn');
  expect(await recorded()).toEqual([]);
});
