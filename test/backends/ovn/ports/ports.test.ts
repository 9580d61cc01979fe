import { eventually, sharedCloud } from '@deuteron/testing';

const cloud = await sharedCloud();

it('gets an address, a MAC and the default group, and is in Northbound when the create returns', async () => {
  const alice = cloud.member('alice');
  const { network, subnet } = await alice.networkWithSubnet();

  const port = await alice.portOn(network, { tags: ['web'] });

  const [group] = await alice.securityGroups.list({ name: 'default' });
  expect(port).toMatchObject({
    status: 'DOWN',
    fixed_ips: [{ subnet_id: subnet.id }],
    security_groups: [group.id],
    tags: ['web'],
  });
  expect(port.mac_address).toMatch(/^fa:16:3e(:[0-9a-f]{2}){3}$/);
  expect([(await cloud.northbound.portOf(port)).addresses].flat()).toEqual([
    `${port.mac_address} ${port.fixed_ips[0].ip_address}`,
  ]);
});

it('gives up port security only together with its groups and pairs', async () => {
  const alice = cloud.member('alice');
  const { network } = await alice.networkWithSubnet({ enable_dhcp: false });
  const port = await alice.portOn(network, { allowed_address_pairs: [{ ip_address: '192.0.2.5' }] });
  const off = { port_security_enabled: false };

  expect(port.allowed_address_pairs).toEqual([{ ip_address: '192.0.2.5', mac_address: port.mac_address }]);
  await expect(alice.ports.update(port, off)).rejects.toFailWith(409, 'AddressPairAndPortSecurityRequired');
  await expect(alice.ports.update(port, { ...off, allowed_address_pairs: null })).rejects.toFailWith(
    409,
    'PortSecurityPortHasSecurityGroup',
  );

  await alice.ports.update(port, { ...off, allowed_address_pairs: [], security_groups: [] });
  expect((await cloud.northbound.portOf(port)).port_security).toEqual([]);
});

it("lets a member delete a server's port only through Nova, which is then told", async () => {
  const alice = cloud.member('alice');
  const port = await alice.portOn(await alice.networks.create());
  await cloud.bind(port, 'compute1');

  await expect(alice.ports.delete(port)).rejects.toFailWith(403, 'PolicyNotAuthorized');
  await alice.through(cloud.novaUser()).ports.delete(port);

  await eventually(() => expect(cloud.nova.eventNamesFor(port)).toEqual(['network-changed', 'network-vif-deleted']));
});
