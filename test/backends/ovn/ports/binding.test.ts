import { eventually, sharedCloud } from '@deuteron/testing';

const cloud = await sharedCloud();
const nova = cloud.novaUser();
const causeOfFailure = async (port) =>
  (await cloud.sql('SELECT reason FROM deuteron_binding_failures WHERE port_id = ?', port.id))[0]?.reason;

async function portOnNewNetwork(attributes = {}) {
  return nova.portOn(await nova.networks.create(attributes));
}

it('tells Nova how to plug the port, and OVN where to expect it', async () => {
  const port = await portOnNewNetwork();

  const bound = await cloud.bind(port, 'compute1');

  expect(bound).toMatchObject({
    'binding:vif_type': 'ovs',
    'binding:vif_details': { bridge_name: 'br-int', port_filter: true, bound_drivers: { 0: 'ovn' } },
  });
  expect((await cloud.northbound.portOf(port)).options['requested-chassis']).toBe('compute1');
  await expect(nova.ports.update(port, { mac_address: null })).rejects.toFailWith(409, 'PortBound');
});

it('stores why a binding failed, until it succeeds', async () => {
  const port = await portOnNewNetwork();
  const stranded = await portOnNewNetwork({
    'provider:network_type': 'flat',
    'provider:physical_network': `island-${cloud.nextNumber()}`,
  });

  expect(await cloud.bind(port, 'nowhere')).toMatchObject({ 'binding:vif_type': 'binding_failed' });
  expect(await cloud.bind(stranded, 'compute1')).toMatchObject({ 'binding:vif_type': 'binding_failed' });
  expect(await causeOfFailure(port)).toBe('host nowhere has no OVN chassis');
  expect(await causeOfFailure(stranded)).toMatch(/ovn-bridge-mappings on compute1 lacks the physical network island/);

  await cloud.bind(port, 'compute1');
  await nova.ports.delete(stranded);
  expect([await causeOfFailure(port), await causeOfFailure(stranded)]).toEqual([undefined, undefined]);
});

it.each([
  ['compute1', 'compute2'],
  ['compute2', 'compute1'],
])('gives OVN the active host %s while %s is inactive', async (source, destination) => {
  const port = await portOnNewNetwork();
  await cloud.bind(port, source);
  const bindings = nova.ports.nested(port, 'bindings');

  await expect(cloud.admin().ports.nested(port, 'bindings').create({ host: destination })).rejects.toHaveStatus(403);
  expect(await bindings.create({ host: destination })).toMatchObject({ status: 'INACTIVE', vif_type: 'ovs' });
  await cloud.plug(port, source);
  await cloud.untilStatus(port, 'ACTIVE');

  await eventually(async () =>
    expect((await cloud.northbound.portOf(port)).external_ids['neutron:host_id']).toBe(source),
  );
  await cloud.unplug(port, source);
});

it('activates the destination of a migration, and can go back', async () => {
  const port = await portOnNewNetwork();
  await cloud.bind(port, 'compute1');
  const bindings = nova.ports.nested(port, 'bindings');
  await bindings.create({ host: 'compute2' });
  const activate = (host) => nova.request('PUT', `ports/${port.id}/bindings/${host}/activate`);

  expect(await activate('compute2')).toHaveStatus(200);

  expect(await bindings.list({ status: 'ACTIVE' })).toMatchObject([{ host: 'compute2' }]);
  expect((await activate('compute1')).body).toMatchObject({ host: 'compute1', status: 'ACTIVE', vif_type: 'ovs' });
});

it('refuses a destination that cannot bind, and keeps nothing of it', async () => {
  const port = await portOnNewNetwork();
  await cloud.bind(port, 'compute1');
  const bindings = nova.ports.nested(port, 'bindings');

  await expect(bindings.create({ host: 'nowhere' })).rejects.toFailWith(409, 'PortBindingError', /no OVN chassis/);
  await expect(bindings.delete('nowhere')).rejects.toFailWith(404, 'PortBindingNotFound');
});

it('binds a vhost-user port on a host that runs DPDK', async () => {
  const port = await portOnNewNetwork();
  await using _chassis = await dpdkChassis('dpdk-host');

  const bound = await eventuallyBound(port, 'dpdk-host');

  expect(bound).toMatchObject({
    'binding:vif_type': 'vhostuser',
    'binding:vif_details': {
      vhostuser_mode: 'server',
      vhostuser_socket: `/var/run/openvswitch/vhu${port.id.slice(0, 11)}`,
    },
  });
});

/** The simulated hosts have no DPDK, so this one is only what its ovn-controller would write to Southbound. */
async function dpdkChassis(name) {
  await cloud.sbctl(
    ...['chassis-add', name, 'geneve', '127.0.9.9'],
    ...[
      '--',
      'set',
      'Chassis',
      name,
      `hostname=${name}`,
      'other_config:datapath-type=netdev',
      'other_config:iface-types=dpdkvhostuser',
    ],
  );
  const [{ _uuid }] = await cloud.southbound.rows('Chassis', { name });
  await cloud.sbctl('create', 'Chassis_Private', `name=${name}`, `chassis=${_uuid}`, `nb_cfg_timestamp=${Date.now()}`);
  return { [Symbol.asyncDispose]: () => cloud.sbctl('chassis-del', name) };
}

function eventuallyBound(port, host) {
  return eventually(async () => {
    const bound = await nova.ports.update(port, { 'binding:host_id': host });
    expect(bound['binding:vif_type']).not.toBe('binding_failed');
    return bound;
  });
}
