import { eventually, sharedCloud } from '@deuteron/testing';

const cloud = await sharedCloud();
const tagged = (port, segmentation_id) => ({ port_id: port.id, segmentation_type: 'vlan', segmentation_id });

async function threePorts(user) {
  const network = await user.networks.create();
  return user.ports.createMany(Array(3).fill({ network_id: network.id }));
}

it('gives a subport its VLAN at once, and frees it again', async () => {
  const alice = cloud.member('alice');
  const [parent, red, blue] = await threePorts(alice);

  const trunk = await alice.trunks.create({ port_id: parent.id, sub_ports: [tagged(red, 101)] });

  expect(await cloud.northbound.portOf(red)).toMatchObject({ parent_name: parent.id, tag: 101, tag_request: 101 });
  expect((await alice.ports.show(parent)).trunk_details).toEqual({
    trunk_id: trunk.id,
    sub_ports: [{ ...tagged(red, 101), mac_address: red.mac_address }],
  });
  await expect(alice.trunks.act(trunk, 'add_subports', { sub_ports: [tagged(blue, 101)] })).rejects.toFailWith(
    409,
    'DuplicateSubPort',
  );
  await expect(alice.ports.delete(parent)).rejects.toFailWith(409, 'PortInUseAsTrunkParent');
  await expect(alice.ports.delete(red)).rejects.toFailWith(409, 'PortInUseAsSubPort');

  expect(await alice.trunks.act(trunk, 'remove_subports', { sub_ports: [{ port_id: red.id }] })).toMatchObject({
    sub_ports: [],
  });
  expect((await cloud.northbound.portOf(red)).parent_name).toBeFalsy();
  expect(await alice.ports.show(red)).toMatchObject({ device_owner: '' });
});

it("is made and deleted under a running server, and its subports follow the parent's migration", async () => {
  const [alice, nova] = [cloud.member('alice'), cloud.novaUser()];
  const [parent, red] = await threePorts(alice);
  await cloud.boot(parent, 'compute1');

  const trunk = await alice.trunks.create({ port_id: parent.id, sub_ports: [tagged(red, 101)] });
  await cloud.untilStatus(red, 'ACTIVE');

  await nova.ports.nested(parent, 'bindings').create({ host: 'compute2' });
  await nova.ports.update(parent, { 'binding:profile': { migrating_to: 'compute2' } });
  await cloud.plug(parent, 'compute2');
  await nova.request('PUT', `ports/${parent.id}/bindings/compute2/activate`);
  await cloud.unplug(parent, 'compute1');
  const [destination] = await cloud.southbound.rows('Chassis', { hostname: 'compute2' });
  await eventually(async () => expect((await cloud.southbound.bindingOf(red)).chassis).toBe(destination._uuid));
  await cloud.untilStatus(red, 'ACTIVE');

  await alice.trunks.delete(trunk);
  await cloud.untilStatus(red, 'DOWN');
  await cloud.unplug(parent, 'compute2');
});

it('goes down when its parent is detached, and up when it boots again', async () => {
  const alice = cloud.member('alice');
  const [parent] = await threePorts(alice);
  const trunk = await alice.trunks.create({ port_id: parent.id });
  await cloud.bind(parent, 'compute1');

  await cloud.novaUser().ports.update(parent, { 'binding:host_id': '' });
  expect((await alice.trunks.show(trunk)).status).toBe('DOWN');

  await cloud.boot(parent, 'compute1');
  expect((await alice.trunks.show(trunk)).status).toBe('ACTIVE');
  await cloud.unplug(parent, 'compute1');
});
