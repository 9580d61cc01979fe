import { sharedCloud } from '@deuteron/testing';

const cloud = await sharedCloud();
const modes = (mode) => ({ ip_version: 6, ipv6_ra_mode: mode, ipv6_address_mode: mode });
const metadataPortOf = async (user, network) =>
  (await user.ports.list({ network_id: network.id, device_owner: 'network:distributed' }))[0];

it('gives the metadata port an address while the subnet has DHCP', async () => {
  const alice = cloud.member('alice');
  const { network, subnet } = await alice.networkWithSubnet();
  const port = await metadataPortOf(alice, network);
  const inOvn = async () => (await cloud.northbound.portOf(port)).external_ids['neutron:cidrs'];
  expect(await inOvn()).toBe('10.0.0.2/24');

  await alice.subnets.update(subnet, { enable_dhcp: false });
  expect(await inOvn()).toBe('');
  await alice.subnets.update(subnet, { enable_dhcp: true });
  expect(await inOvn()).toBe('10.0.0.2/24');
  await alice.subnets.delete(subnet);
  expect(await inOvn()).toBe('');
});

it('gives older ports a SLAAC address, and takes it away with the subnet', async () => {
  const alice = cloud.member('alice');
  const network = await alice.networks.create();
  const port = await alice.portOn(network, { mac_address: 'fa:16:3e:00:00:01' });
  const inOvn = async () => [(await cloud.northbound.portOf(port)).addresses].flat();

  const subnet = await alice.subnets.create({ network_id: network.id, cidr: '2001:db8::/64', ...modes('slaac') });
  expect(await inOvn()).toEqual(['fa:16:3e:00:00:01 2001:db8::f816:3eff:fe00:1']);

  await alice.subnets.delete(subnet);
  expect(await inOvn()).toEqual(['fa:16:3e:00:00:01']);
  expect((await alice.ports.show(port)).revision_number).toBe(port.revision_number + 2);
});
