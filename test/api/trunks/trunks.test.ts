import { sharedApi } from '@deuteron/testing';

const api = await sharedApi();
const tagged = (port, segmentation_id) => ({ port_id: port.id, segmentation_type: 'vlan', segmentation_id });

async function threePorts(user) {
  const network = await user.networks.create();
  return user.ports.createMany(Array(3).fill({ network_id: network.id }));
}

it('refuses half a segmentation before it looks for the port', async () => {
  const alice = api.member('alice');
  const [parent] = await threePorts(alice);
  const sub_ports = [{ port_id: crypto.randomUUID(), segmentation_id: 7 }];

  await expect(alice.trunks.create({ port_id: parent.id, sub_ports })).rejects.toFailWith(
    400,
    'HTTPBadRequest',
    /segmentation_type/,
  );
});

it('lets a port join only one of two trunks that ask at once', async () => {
  const alice = api.member('alice');
  const [first, second, wanted] = await threePorts(alice);

  const outcomes = await Promise.allSettled(
    [first, second].map(({ id }) => alice.trunks.create({ port_id: id, sub_ports: [tagged(wanted, 7)] })),
  );

  expect(outcomes.find(({ status }) => status === 'rejected').reason).toFailWith(409, 'TrunkPortInUse');
  expect(await alice.trunks.list()).toHaveLength(1);
});

it("refuses another project's port and a subport with a larger MTU, and inherits a VLAN", async () => {
  const [alice, admin] = [api.member('alice'), api.admin()];
  const [parent] = await threePorts(alice);
  const provider = await admin.networks.create({
    'provider:network_type': 'vlan',
    'provider:physical_network': 'public',
  });
  const wide = await admin.portOn(provider);
  const trunk = await alice.trunks.create({ port_id: parent.id });
  const inherit = { sub_ports: [{ port_id: wide.id, segmentation_type: 'inherit' }] };

  await expect(alice.trunks.act(trunk, 'add_subports', inherit)).rejects.toFailWith(404, 'PortNotFound');
  await expect(admin.trunks.act(trunk, 'add_subports', inherit)).rejects.toFailWith(
    409,
    'SubPortMtuGreaterThanTrunkPortMtu',
  );

  await admin.networks.update(provider, { mtu: 1400 });
  await admin.trunks.act(trunk, 'add_subports', inherit);
  expect(await alice.trunks.read(trunk, 'get_subports')).toEqual({
    sub_ports: [tagged(wide, provider['provider:segmentation_id'])],
  });
});
