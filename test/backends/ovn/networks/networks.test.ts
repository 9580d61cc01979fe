import { eventually, sharedCloud } from '@deuteron/testing';

const cloud = await sharedCloud();
const vlan = (physical_network, id) => ({
  'provider:network_type': 'vlan',
  'provider:physical_network': physical_network,
  'provider:segmentation_id': id,
});

it('is in Northbound when the create returns, and gone when the delete does', async () => {
  const alice = cloud.member('alice');

  const network = await alice.networks.create({ name: 'web' });

  expect(network).toMatchObject({ mtu: 1442, status: 'ACTIVE', tenant_id: alice.projectId });
  expect((await cloud.northbound.switchOf(network)).external_ids).toMatchObject({
    'neutron:network_name': 'web',
    'neutron:mtu': '1442',
  });
  expect(await alice.ports.list({ network_id: network.id })).toMatchObject([{ device_owner: 'network:distributed' }]);

  await alice.networks.delete(network);
  expect(await cloud.northbound.rows('Logical_Switch', { name: `neutron-${network.id}` })).toEqual([]);
});

it('is in the zones that it hints at, which must exist', async () => {
  const alice = cloud.member('alice');
  const network = await alice.networks.create({ availability_zone_hints: ['nova'] });

  await eventually(async () => expect((await alice.networks.show(network)).availability_zones).toEqual(['nova']));
  await expect(alice.networks.create({ availability_zone_hints: ['nowhere'] })).rejects.toFailWith(
    404,
    'AvailabilityZoneNotFound',
  );
});

it('moves a network to another VLAN', async () => {
  const admin = cloud.admin();
  const network = await admin.networks.create(vlan('foo', 2001));

  await admin.networks.update(network, { 'provider:segmentation_id': 2002 });

  const ports = await cloud.northbound.follow('Logical_Switch_Port', (await cloud.northbound.switchOf(network)).ports);
  expect(ports.filter(({ type }) => type === 'localnet').flatMap(({ tag }) => tag)).toEqual([2002]);
  await admin.networks.create(vlan('foo', 2001));
});
