import { eventually, sharedCloud } from '@deuteron/testing';

const PLUGGED = 'network-vif-plugged';
const UNPLUGGED = 'network-vif-unplugged';

const cloud = await sharedCloud();
const alice = cloud.member('alice');
const nova = cloud.novaUser();
const { network } = await alice.networkWithSubnet();

const wiringEvents = (port) => cloud.nova.eventNamesFor(port).filter((name) => name !== 'network-changed');
const untilNovaHeard = (port, names: string[]) => eventually(() => expect(wiringEvents(port)).toEqual(names));
const requestedChassis = async (port) => (await cloud.northbound.portOf(port)).options['requested-chassis'];
const blocksOf = (port) =>
  cloud.sql('SELECT entity FROM provisioningblocks JOIN ports USING (standard_attr_id) WHERE id = ?', port.id);

async function runningPort() {
  const port = await cloud.boot(await alice.portOn(network), 'compute1');
  await untilNovaHeard(port, [PLUGGED]);
  return port;
}

/** What Nova does before it moves the guest. */
async function prepareMigration(port) {
  const heard = wiringEvents(port);
  await nova.ports.nested(port, 'bindings').create({ host: 'compute2' });
  await nova.ports.update(port, { 'binding:profile': { migrating_to: 'compute2' } });
  expect(await requestedChassis(port)).toBe('compute1,compute2');
  await cloud.untilStatus(port, 'ACTIVE');
  await cloud.settled('nova');
  expect(wiringEvents(port)).toEqual(heard);

  await cloud.plug(port, 'compute2');
  await untilNovaHeard(port, [...heard, PLUGGED]);
}

it('boots a port, live-migrates it and deletes it', async () => {
  const created = await alice.portOn(network);
  const bound = await cloud.bind(created, 'compute1');
  expect(bound.status).toBe('DOWN');
  expect(await requestedChassis(bound)).toBe('compute1');

  await cloud.plug(bound, 'compute1');
  const port = await cloud.untilStatus(bound, 'ACTIVE');
  expect(port.revision_number).toBeGreaterThan(bound.revision_number);
  expect(await blocksOf(port)).toEqual([]);
  await untilNovaHeard(port, [PLUGGED]);
  expect(cloud.nova.eventsFor(port)).toEqual([
    { name: 'network-changed', server_uuid: port.device_id, tag: port.id },
    { name: PLUGGED, server_uuid: port.device_id, tag: port.id, status: 'completed' },
  ]);

  await prepareMigration(port);
  await nova.ports.nested(port, 'bindings').act('compute2', 'activate');
  expect(await requestedChassis(port)).toBe('compute2');
  await cloud.unplug(port, 'compute1');
  await untilNovaHeard(port, [PLUGGED, PLUGGED, PLUGGED]);
  await nova.ports.nested(port, 'bindings').delete('compute1');
  expect(await cloud.untilStatus(port, 'ACTIVE')).toMatchObject({ 'binding:host_id': 'compute2' });
  await eventually(async () =>
    expect((await cloud.northbound.portOf(port)).external_ids).toMatchObject({ 'neutron:host_id': 'compute2' }),
  );

  await cloud.unplug(port, 'compute2');
  await cloud.untilStatus(port, 'DOWN');
  expect(await blocksOf(port)).toEqual([{ entity: 'L2' }]);
  await nova.ports.delete(port);
  await untilNovaHeard(port, [PLUGGED, PLUGGED, PLUGGED, UNPLUGGED, 'network-vif-deleted']);

  // Requests are announced; a change of status is not.
  await eventually(async () => {
    const types = (await cloud.notifications(port)).map(({ event_type }) => event_type);
    expect(types.filter((type) => /^port\..*\.end$/.test(type))).toEqual([
      'port.create.end',
      'port.update.end',
      'port.update.end',
      'port.delete.end',
    ]);
  });
});

it('keeps a port plugged when its guest leaves the source before the binding is activated', async () => {
  const port = await runningPort();
  await prepareMigration(port);

  await cloud.unplug(port, 'compute1');
  await eventually(async () => expect((await cloud.southbound.bindingOf(port)).chassis).toBeNull());
  await nova.ports.nested(port, 'bindings').act('compute2', 'activate');

  await untilNovaHeard(port, [PLUGGED, PLUGGED, PLUGGED]);
  await cloud.untilStatus(port, 'ACTIVE');
});

it('leaves a port ACTIVE when its migration is aborted, and lets the next one through', async () => {
  const port = await runningPort();
  await prepareMigration(port);

  await cloud.unplug(port, 'compute2');
  await nova.ports.update(port, { 'binding:profile': {} });
  await nova.ports.nested(port, 'bindings').delete('compute2');

  expect(await requestedChassis(port)).toBe('compute1');
  await cloud.untilStatus(port, 'ACTIVE');
  await prepareMigration(port);
  expect(wiringEvents(port)).toEqual([PLUGGED, PLUGGED, PLUGGED]);
});

it('takes a port down while it is disabled', async () => {
  const port = await runningPort();

  await alice.ports.update(port, { admin_state_up: false });
  await cloud.untilStatus(port, 'DOWN');
  await alice.ports.update(port, { admin_state_up: true });

  await cloud.untilStatus(port, 'ACTIVE');
  await untilNovaHeard(port, [PLUGGED, UNPLUGGED, PLUGGED]);
});

it('holds a port back until its other provisioning blocks are gone', async () => {
  const port = await cloud.bind(await alice.portOn(network));
  const block = (entity: string) =>
    cloud.sql('REPLACE INTO provisioningblocks SELECT standard_attr_id, ? FROM ports WHERE id = ?', entity, port.id);
  await block('DHCP');
  await cloud.plug(port);
  await eventually(async () => expect((await cloud.northbound.portOf(port)).up).toBe(true));
  await runningPort();
  expect((await alice.ports.show(port)).status).toBe('DOWN');

  await cloud.sql(
    "DELETE b FROM provisioningblocks b JOIN ports USING (standard_attr_id) WHERE id = ? AND entity = 'DHCP'",
    port.id,
  );

  await untilNovaHeard(port, [PLUGGED]);
});

it('shows which host answers for a virtual address', async () => {
  const vip = await alice.portOn(network);
  const [{ ip_address }] = vip.fixed_ips;
  const parent = await cloud.boot(await alice.portOn(network, { allowed_address_pairs: [{ ip_address }] }), 'compute2');
  await eventually(async () => expect((await cloud.southbound.bindingOf(vip)).type).toBe('virtual'));

  // As ovn-controller does when the parent sends an ARP for the address.
  const { chassis } = await cloud.southbound.bindingOf(parent);
  await cloud.sbctl('set', 'Port_Binding', vip.id, `chassis=${chassis}`, `virtual_parent=${parent.id}`);

  await eventually(async () =>
    expect(await nova.ports.show(vip)).toMatchObject({ 'binding:vif_details': { parent_hostname: 'compute2' } }),
  );
});
