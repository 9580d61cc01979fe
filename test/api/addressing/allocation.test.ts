import { randomUUID } from 'node:crypto';
import { sharedApi } from '@deuteron/testing';

const api = await sharedApi();

const addressesOf = (port) => port.fixed_ips.map(({ ip_address }) => ip_address).sort();
const many = (length, make) => Array.from({ length }, make);
const SLAAC = { cidr: '2001:db8::/64', ip_version: 6, ipv6_ra_mode: 'slaac', ipv6_address_mode: 'slaac' };

async function reservedIn(subnet) {
  const rows = await api.sql(
    'SELECT ip_address FROM ipamallocations JOIN ipamsubnets ON id = ipam_subnet_id WHERE neutron_subnet_id = ?',
    subnet.id,
  );
  return addressesOf({ fixed_ips: rows });
}

it('finds the last free addresses of a /18', async () => {
  const alice = api.member('alice');
  const { network, subnet } = await alice.networkWithSubnet({ cidr: '10.0.0.0/18', enable_dhcp: false });
  await api.sql(
    'INSERT INTO ipamallocations VALUES ?',
    Array.from({ length: 16380 }, (_, index) => index + 2)
      .filter((number) => number !== 9000)
      .map((number) => [`10.0.${number >> 8}.${number & 255}`, 'ALLOCATED', subnet.id]),
  );

  const ports = await alice.ports.createMany(many(2, () => ({ network_id: network.id })));

  expect(ports.flatMap(addressesOf).sort()).toEqual(['10.0.35.40', '10.0.63.254']);
  await expect(alice.portOn(network)).rejects.toFailWith(409, 'IpAddressGenerationFailure');
});

it('keeps nothing of a refused bulk', async () => {
  const alice = api.member('alice');
  const { network, subnet } = await alice.networkWithSubnet({ cidr: '10.0.10.0/24' });
  const asking = (ip_address) => ({ network_id: network.id, fixed_ips: [{ subnet_id: subnet.id, ip_address }] });
  const bulk = (...addresses) => alice.ports.createMany(addresses.map(asking));

  await expect(bulk('10.0.10.100', '10.0.20.101')).rejects.toFailWith(400, 'InvalidIpForSubnet');
  await expect(bulk('10.0.10.100', '10.0.10.100')).rejects.toFailWith(409, 'IpAddressAlreadyAllocated');

  expect(await alice.ports.list({ network_id: network.id, device_owner: '' })).toEqual([]);
  expect((await bulk('10.0.10.100')).map(addressesOf)).toEqual([['10.0.10.100']]);
});

it('does not choose an address that a later port of the bulk names, and moves on from a full subnet', async () => {
  const alice = api.member('alice');
  const { network } = await alice.networkWithSubnet({ cidr: '10.0.0.0/30', enable_dhcp: false });
  const network_id = network.id;
  await alice.subnets.create({ network_id, ip_version: 4, cidr: '10.0.1.0/30', enable_dhcp: false });

  const ports = await alice.ports.createMany([{ network_id }, { network_id, fixed_ips: [{ ip_address: '10.0.0.2' }] }]);

  expect(ports.map(addressesOf)).toEqual([['10.0.1.2'], ['10.0.0.2']]);
});

it('says what is wrong with a requested address', async () => {
  const alice = api.member('alice');
  const { network } = await alice.networkWithSubnet();
  const elsewhere = await alice.networkWithSubnet();
  await alice.subnets.create({ network_id: network.id, ...SLAAC });
  const asking = (fixed) => expect(alice.portOn(network, { fixed_ips: [fixed] })).rejects;

  await asking({ ip_address: '10.0.0.255' }).toFailWith(400, 'InvalidIpForNetwork');
  await asking({ ip_address: '10.0.0.2' }).toFailWith(409, 'IpAddressAlreadyAllocated');
  await asking({ ip_address: '2001:db8::5' }).toFailWith(400, 'AllocationOnAutoAddressSubnet');
  await asking({ subnet_id: elsewhere.subnet.id }).toFailWith(400, 'InvalidInput');
  await asking({ subnet_id: randomUUID() }).toFailWith(404, 'SubnetNotFound');
});

it("prefers the subnets that are set aside for a port's owner, and keeps others out of them", async () => {
  const alice = api.member('alice');
  const { network } = await alice.networkWithSubnet({ cidr: '10.0.0.0/30', service_types: ['compute:nova'] });
  const instance = () => alice.portOn(network, { device_owner: 'compute:nova' });

  await expect(alice.portOn(network)).rejects.toFailWith(409, 'IpAddressGenerationFailureNoMatchingSubnet');
  await alice.subnets.create({ network_id: network.id, ip_version: 4, cidr: '10.0.1.0/24' });

  expect(addressesOf(await instance())).toEqual(['10.0.0.2']);
  expect(addressesOf(await instance())).toEqual([expect.stringMatching(/^10\.0\.1\./)]);
});

it('keeps, adds and frees addresses as an update says, and renews a SLAAC one with the MAC', async () => {
  const [alice, admin] = [api.member('alice'), api.admin()];
  const { network, subnet } = await alice.networkWithSubnet({ enable_dhcp: false });
  const six = await alice.subnets.create({ network_id: network.id, ...SLAAC });
  const port = await alice.portOn(network, {
    mac_address: 'fa:16:3e:00:00:01',
    fixed_ips: [{ ip_address: '10.0.0.5' }],
  });
  const update = async (patch) => addressesOf(await admin.ports.update(port, patch));

  expect(await update({ fixed_ips: [{ subnet_id: subnet.id }, { ip_address: '10.0.0.6' }] })).toEqual([
    '10.0.0.5',
    '10.0.0.6',
    '2001:db8::f816:3eff:fe00:1',
  ]);
  expect(await update({ fixed_ips: [{ ip_address: '10.0.0.6' }], mac_address: 'fa:16:3e:00:00:02' })).toEqual([
    '10.0.0.6',
    '2001:db8::f816:3eff:fe00:2',
  ]);

  expect(await reservedIn(subnet)).toEqual(['10.0.0.6']);
  expect(await reservedIn(six)).not.toContain('2001:db8::f816:3eff:fe00:1');
  await alice.ports.delete(port);
  expect(await reservedIn(subnet)).toEqual([]);
});

it('allocates from, changes and deletes a subnet whose IPAM key Neutron chose', async () => {
  const alice = api.member('alice');
  const { network, subnet } = await alice.networkWithSubnet({ enable_dhcp: false });
  const key = randomUUID();
  await api.sql('DELETE FROM ipamsubnets WHERE id = ?', subnet.id);
  await api.sql('INSERT INTO ipamsubnets VALUES (?, ?)', key, subnet.id);

  await alice.subnets.update(subnet, { allocation_pools: [{ start: '10.0.0.9', end: '10.0.0.9' }] });
  const port = await alice.portOn(network);

  expect(await api.sql('SELECT first_ip FROM ipamallocationpools WHERE ipam_subnet_id = ?', key)).toEqual([
    { first_ip: '10.0.0.9' },
  ]);
  expect(await reservedIn(subnet)).toEqual(['10.0.0.9']);
  await alice.ports.delete(port);
  expect(await reservedIn(subnet)).toEqual([]);
  await alice.subnets.delete(subnet);
  expect(await api.sql('SELECT id FROM ipamsubnets WHERE id = ?', key)).toEqual([]);
});

it('counts addresses, with every digit', async () => {
  const [alice, admin] = [api.member('alice'), api.admin()];
  const { network } = await alice.networkWithSubnet({ allocation_pools: [{ start: '10.0.0.10', end: '10.0.0.19' }] });
  await alice.subnets.create({ network_id: network.id, ip_version: 6, cidr: '2001:db8::/64' });
  await alice.portOn(network, { fixed_ips: [{ ip_address: '10.0.0.100' }] });

  expect(await admin.ipAvailabilities.list({ network_id: network.id, ip_version: 4 })).toMatchObject([
    {
      total_ips: 10,
      used_ips: 2,
      ip_availability_details: { total_ips_in_subnet: 254, used_ips_in_allocation_pool: 1 },
      subnet_ip_availability: [{ cidr: '10.0.0.0/24', used_ips: 2 }],
    },
  ]);
  const { text } = await admin.request('GET', `network-ip-availabilities/${network.id}`);
  expect(text).toContain(`"total_ips":${2n ** 64n + 9n},`);
  await expect(alice.ipAvailabilities.show(network)).rejects.toHaveStatus(404);
});
