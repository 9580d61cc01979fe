import { randomUUID } from 'node:crypto';
import { eventually, startCloud } from '@deuteron/testing';
import { WITH_TAPS } from '../../../support/taps.ts';

const cloud = await startCloud({
  chassis: [],
  services: ['api-gateway', 'ovn-translator'],
  config: { DEFAULT: WITH_TAPS, deuteron: { chassis_grace_period: 0 } },
});
const { northbound } = cloud;
const nbctl = (...args) => cloud.nbctl(...args);
const translator = cloud.service('ovn-translator');
const ask = (method, args = {}) => cloud.call('deuteron-translator', method, args);
const untilRepaired = () => eventually(async () => expect(await cloud.plan()).toEqual([]));
const marks = async () => (await northbound.find('NB_Global')).external_ids;
const announce = (key) =>
  cloud.sql("INSERT INTO deuteron_outbox (destination, items, created_at) VALUES ('ovn', ?, NOW(6))", `["${key}"]`);

async function smallProject() {
  const alice = cloud.member('alice');
  const { network, subnet } = await alice.networkWithSubnet();
  const port = await alice.portOn(network);
  return { alice, network, subnet, port };
}

it("repairs a tap mirror's rows, leaves an operator's mirror alone, and deletes the rows with their port", async () => {
  const { alice, port } = await smallProject();
  const tunnel = { port_id: port.id, remote_ip: '192.0.2.9', mirror_type: 'erspanv1' };
  const { id } = await alice.tapMirrors.create({ ...tunnel, directions: { IN: '7', OUT: 8 } });
  const [inward, outward] = ['in', 'out'].map((direction) => `tm_${direction}_${id.slice(0, 6)}`);
  const attached = async () =>
    (await northbound.follow('Mirror', (await northbound.portOf(port)).mirror_rules))
      .map(({ name, filter, type, sink, index }) => `${name} ${filter} ${type} ${sink} ${index}`)
      .sort();
  const wanted = [`${inward} to-lport erspan 192.0.2.9 7`, `${outward} from-lport erspan 192.0.2.9 8`];
  expect(await attached()).toEqual(wanted);
  await expect(alice.tapMirrors.create({ ...tunnel, directions: { BOTH: 7 } })).rejects.toFailWith(
    409,
    'TapMirrorTunnelConflict',
  );
  await expect(alice.tapServices.create({ port_id: port.id })).rejects.toFailWith(409, 'TapServicesNotSupported');

  for (const damage of [
    ['set', 'Mirror', (await northbound.find('Mirror', { name: inward }))._uuid, 'sink="192.0.2.66"'],
    ['mirror-del', outward],
    ['lsp-detach-mirror', port.id, inward],
    ['lsp-del', port.id],
  ]) {
    await nbctl(...damage);
    await eventually(async () => expect(await attached()).toEqual(wanted));
  }

  await nbctl(
    'mirror-add',
    'theirs',
    'gre',
    '1',
    'to-lport',
    '192.0.2.1',
    '--',
    'lsp-attach-mirror',
    port.id,
    'theirs',
  );
  expect(await ask('repair', { scope: 'all' })).toMatchObject({ repaired: 0, orphans: [] });
  expect(await attached()).toHaveLength(3);

  await alice.ports.delete(port);
  expect((await nbctl('--bare', '--columns=name', 'list', 'Mirror')).trim()).toBe('theirs');
  expect(await alice.tapMirrors.list()).toEqual([]);
});

it("leaves others' rows and keys alone, through an update and a full repair", async () => {
  const { alice, network, port } = await smallProject();
  const lan = `neutron-${network.id}`;
  await nbctl(
    'lsp-add',
    lan,
    'theirs',
    '--',
    'lb-add',
    'their-lb',
    '10.0.0.9:80',
    '10.0.0.8:80',
    '--',
    'ls-lb-add',
    lan,
    'their-lb',
  );
  await nbctl('set', 'Logical_Switch_Port', port.id, 'external_ids:theirs=1', 'options:arp_proxy=10.0.0.7');
  await nbctl('pg-add', 'their_group', port.id);

  await alice.ports.update(port, { name: 'renamed', security_groups: [] });
  await alice.networks.update(network, { mtu: 1300 });
  expect(await ask('repair', { scope: 'all' })).toMatchObject({ next: null, repaired: 0, orphans: [] });

  const row = await northbound.portOf(port);
  expect(row).toMatchObject({
    external_ids: { theirs: '1', 'neutron:port_name': 'renamed' },
    options: { arp_proxy: '10.0.0.7' },
  });
  expect(await northbound.switchOf(network)).toMatchObject({ load_balancer: { length: 1 }, ports: { length: 3 } });
  expect((await northbound.find('Port_Group', { name: 'their_group' })).ports).toEqual([row._uuid]);
});

it('reports rows that SQL never heard of, and deletes them only for an operator', async () => {
  const id = randomUUID();
  await nbctl('create', 'Logical_Switch', `name=neutron-${id}`, 'external_ids:"neutron:network_name"=lost');

  expect(await ask('repair', { scope: 'all' })).toMatchObject({ orphans: [`network:${id}`] });
  expect(await cloud.plan()).toMatchObject([{ key: `network:${id}`, action: 'orphan' }]);

  await ask('force', { keys: [`network:${id}`] });
  expect(await northbound.switchOf(id)).toBeUndefined();
});

it('finds changes and deletions whose keys were lost, by their revisions', async () => {
  const { network, port } = await smallProject();
  await cloud.settled('ovn');
  await cloud.sql(
    'DELETE a FROM standardattributes a JOIN ports p ON p.standard_attr_id = a.id WHERE p.id = ?',
    port.id,
  );
  await cloud.sql(
    "UPDATE standardattributes a JOIN networks n ON n.standard_attr_id = a.id SET name = 'quiet', revision_number = 99 WHERE n.id = ?",
    network.id,
  );

  expect(await ask('repair', { scope: 'stale' })).toMatchObject({ checked: 2, repaired: 2, orphans: [] });
  expect(await northbound.portOf(port)).toBeUndefined();
  expect((await northbound.switchOf(network)).external_ids['neutron:network_name']).toBe('quiet');
});

it('refuses to take a row back to an older revision, without holding up other keys', async () => {
  const { alice, network, port } = await smallProject();
  const keys = [`network:${network.id}`, `port:${port.id}`];
  await nbctl('set', 'Logical_Switch', `neutron-${network.id}`, 'external_ids:"neutron:revision_number"=50');

  await expect(alice.networks.update(network, { name: 'older' })).rejects.toHaveStatus(503);
  expect(await ask('sync', { keys, outbox_ids: [] })).toEqual({
    failed: [{ key: keys[0], reason: expect.stringContaining('revision 50') }],
  });

  expect(await ask('force', { keys })).toEqual({ failed: [] });
  expect((await northbound.switchOf(network)).external_ids['neutron:network_name']).toBe('older');
});

it('writes the rest of a batch when Northbound refuses one key', async () => {
  const { alice, network, port } = await smallProject();
  const bad = await alice.portOn(network);
  await cloud.settled('ovn');
  const setProfile = (profile) =>
    cloud.sql('UPDATE ml2_port_bindings SET profile = ? WHERE port_id = ?', JSON.stringify(profile), bad.id);
  await setProfile({ parent_name: port.id, tag: 99999 });
  await cloud.sql("UPDATE ports SET name = 'innocent' WHERE id = ?", port.id);

  const { failed } = await ask('sync', {
    keys: [`port:${bad.id}`, `port:${port.id}`, `network:${network.id}`],
    outbox_ids: [],
  });

  expect(failed).toEqual([{ key: `port:${bad.id}`, reason: expect.stringContaining('constraint violation') }]);
  expect((await northbound.portOf(port)).external_ids['neutron:port_name']).toBe('innocent');
  expect(await translator.metric('deuteron_translator_failing_keys')).toBe(1);

  await setProfile({ parent_name: port.id, tag: 9 });
  await eventually(async () => expect((await northbound.portOf(bad)).tag).toBe(9));
});

it('fills the gaps in a chassis group as chassis come and go, and moves nothing that works', async () => {
  const addChassis = (name, address, role) =>
    cloud.sbctl(
      'chassis-add',
      name,
      'geneve',
      address,
      '--',
      'set',
      'Chassis',
      name,
      `other_config:ovn-cms-options=${role}`,
    );
  const admin = cloud.admin();
  const port = await admin.portOn(await admin.networks.create({}), { 'binding:vnic_type': 'direct' });
  const untilHostedBy = (...names) =>
    eventually(async () => {
      const [group] = await northbound.follow('HA_Chassis_Group', (await northbound.portOf(port)).ha_chassis_group);
      const members = (await northbound.follow('HA_Chassis', group.ha_chassis)).sort((a, b) => b.priority - a.priority);
      expect(members.map(({ chassis_name }) => chassis_name)).toEqual(names);
    });

  await addChassis('first', '127.0.0.2', 'enable-chassis-as-gw');
  await untilHostedBy('first');
  await addChassis('second', '127.0.0.3', 'enable-chassis-as-gw');
  await untilHostedBy('first', 'second');
  await cloud.sbctl('chassis-del', 'first');
  await untilHostedBy('second');
  await addChassis('dedicated', '127.0.0.4', 'enable-chassis-as-extport-host');
  await untilHostedBy('dedicated');
});

it('delivers outbox rows that nobody calls for', async () => {
  const { network } = await smallProject();
  await cloud.sql("UPDATE networks SET name = 'unannounced' WHERE id = ?", network.id);
  await announce(`network+:${network.id}`);

  await cloud.settled('ovn');
  expect((await northbound.switchOf(network)).external_ids['neutron:network_name']).toBe('unannounced');
});

it('keeps an outbox row until the revisions of its keys are recorded', async () => {
  const network = await cloud.member('alice').networks.create({});
  const failures = () =>
    translator.metric('deuteron_task_runs_total', { task: 'record translated keys', outcome: 'failure' });
  await cloud.settled('ovn');
  await cloud.sql("CREATE TRIGGER refusal BEFORE INSERT ON ovn_revision_numbers FOR EACH ROW SIGNAL SQLSTATE '45000'");

  await cloud.sql(
    'UPDATE networks JOIN standardattributes sa ON sa.id = standard_attr_id SET revision_number = 9 WHERE networks.id = ?',
    network.id,
  );
  await announce(`network:${network.id}`);
  await eventually(async () => expect(await failures()).toBeGreaterThan(0));
  const waiting = await cloud.sql("SELECT items FROM deuteron_outbox WHERE destination = 'ovn'");
  await cloud.sql('DROP TRIGGER refusal');

  expect(waiting).toEqual([{ items: `["network:${network.id}"]` }]);
  await cloud.settled('ovn');
  expect(
    await cloud.sql('SELECT revision_number FROM ovn_revision_numbers WHERE resource_uuid = ?', network.id),
  ).toEqual([{ revision_number: 9 }]);
});

it('only reports on a cloud that it did not build, until an operator accepts', async () => {
  const { alice, network, port } = await smallProject();
  await translator.whileStopped(async () => {
    await nbctl('clear', 'NB_Global', '.', 'external_ids');
    await nbctl('set', 'Logical_Switch_Port', port.id, 'enabled=false');
  });

  await alice.networks.update(network, { name: 'requests are served' });
  expect(await ask('repair', { scope: 'all' })).toMatchObject({ repaired: 0, reported: 2 });
  expect(await cloud.plan()).toContainEqual(
    expect.objectContaining({ key: `port:${port.id}`, details: ['enabled: false -> true'] }),
  );

  await ask('accept');
  await ask('repair', { scope: 'all' });
  expect((await northbound.portOf(port)).enabled).toBe(true);
});

it('steps down when another has claimed Northbound, and catches up when it is elected again', async () => {
  const { port } = await smallProject();

  await nbctl('set', 'NB_Global', '.', 'external_ids:"deuteron:writer"=usurper', '--', 'lsp-del', port.id);

  await untilRepaired();
  expect(await northbound.portOf(port)).toBeDefined();
  expect((await marks())['deuteron:writer']).not.toBe('usurper');
});

it('hands a waiting request to the standby when the active translator dies', async () => {
  const { alice, network } = await smallProject();
  const standby = await cloud.addService('ovn-translator');
  expect(await standby.metric('deuteron_leader')).toBe(0);

  translator.pause();
  const creating = alice.portOn(network);
  await eventually(async () => expect(await alice.ports.list({ network_id: network.id })).toHaveLength(3));
  await translator.kill();

  expect(await northbound.portOf(await creating)).toBeDefined();
  expect(await standby.metric('deuteron_leader')).toBe(1);
});
