// dump/ holds MariaDB and Northbound as the first release left them. make-dump.ts shows what is in them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, Placement, ROOT, run, startCloud } from '@deuteron/testing';
import { Designate } from '../../support/stand-ins/designate.ts';
import { rpcAgent } from '../../support/stand-ins/rpc-agent.ts';
import { standInAgent } from '../../support/stand-ins/vpn-agent.ts';

const EGRESS = 'NET_BW_EGR_KILOBIT_PER_SEC';
const dumped = (file) => readFileSync(join(ROOT, 'test/slow/upgrade/dump', file), 'utf8');

const [placement, designate] = [new Placement(), new Designate()];
await Promise.all([placement.start(), designate.start()]);
afterAll(() => Promise.all([placement.stop(), designate.stop()]));

const cloud = await startCloud({
  sqlDump: dumped('database.sql'),
  services: [],
  chassis: ['compute1'],
  config: {
    DEFAULT: { external_dns_driver: 'designate', agent_down_time: 3600 },
    placement: { auth_type: 'none', endpoint_override: placement.origin },
    deuteron: { placement_retry_interval: 0.2 },
  },
});
const vpnAgent = await standInAgent(cloud, 'compute1');

async function loadNorthbound() {
  const inserts = dumped('northbound.jsonl')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const operations = ['OVN_Northbound', { op: 'delete', table: 'NB_Global', where: [] }, ...inserts];
  const reply = await run('ovsdb-client', ['transact', cloud.ovn.northbound.remote, JSON.stringify(operations)]);
  expect(reply).not.toContain('"error"');
}
const globalKeys = async () => (await cloud.northbound.rows('NB_Global'))[0].external_ids;
const setFullRepair = (mode) => cloud.nbctl('set', 'NB_Global', '.', `external_ids:"deuteron:full-repair"=${mode}`);

/** The dump's times are set as if it had just been made, whatever this machine's clock says. */
async function bringTimesUpToDate() {
  await cloud.sql(
    'UPDATE deuteron_outbox SET created_at = UTC_TIMESTAMP(), held_until = IF(held_until IS NULL, NULL, UTC_TIMESTAMP())',
  );
  await cloud.sql('UPDATE deuteron_services SET seen_at = UTC_TIMESTAMP() - INTERVAL 1 MINUTE');
  await cloud.sql("UPDATE deuteron_guards SET turn = UNIX_TIMESTAMP() + 300 WHERE name = 'stock_agents_served_until'");
  await cloud.sql('UPDATE agents SET heartbeat_timestamp = UTC_TIMESTAMP()');
}

it('a database made by format version 1, with rows waiting in its outbox, upgrades and delivers them', async () => {
  await Promise.all([loadNorthbound(), bringTimesUpToDate()]);
  const rows = await cloud.sql('SELECT destination, items FROM deuteron_outbox ORDER BY id');
  const waiting = (name) => rows.filter((row) => row.destination === name).flatMap(({ items }) => JSON.parse(items));
  const named = async (table, name) => (await cloud.sql('SELECT * FROM ?? WHERE name = ?', table, name))[0];
  const [shop, held, web] = [
    await named('networks', 'shop'),
    await named('networks', 'held'),
    await named('ports', 'web'),
  ];
  const deleted = waiting('stock-agents').find((item) => item.deleted_port).deleted_port;
  const oldKeys = await globalKeys();

  designate.addZone('shop.example.', shop.project_id);
  const reallocations = [...waiting('placement'), ...waiting('placement-refused')];
  const nic = placement.add({ name: 'nic', uuid: reallocations[0].providers[0] });
  nic.inventories[EGRESS] = { total: 1000 };
  const holding = (kbps) => ({ [nic.uuid]: { resources: { [EGRESS]: kbps } } });
  for (const { server } of reallocations) placement.consumers.set(server, { generation: 1, allocations: holding(100) });

  expect(await cloud.deuteron('db', 'upgrade')).toMatchObject({ code: 0 });
  expect(
    await cloud.sql("SELECT 1 FROM deuteron_leases WHERE name = 'rpc-agents-served' AND expires_at > UTC_TIMESTAMP()"),
  ).toHaveLength(1);
  // As on an adopted cloud, so that a key's rows are written because the key waited, and not by a full repair.
  await setFullRepair('report');
  const [translator] = await Promise.all(['ovn-translator', 'agent-liveness'].map((app) => cloud.addService(app)));
  await using dhcpAgent = await rpcAgent(cloud, 'dhcp', 'dhcp1');
  await Promise.all([
    ...['api-gateway', 'port-status', 'vpnaas', 'rpc-server'].map((app) => cloud.addService(app)),
    cloud.addService('maintenance', {
      designate: { url: `${designate.origin}/v2`, ...cloud.keystone.account('neutron') },
    }),
  ]);
  await cloud.settled();

  const { northbound } = cloud;
  expect(await globalKeys()).toMatchObject({
    'deuteron:full-repair': 'report',
    'deuteron:writer': expect.not.stringContaining(oldKeys['deuteron:writer']),
  });
  expect((await northbound.switchOf(shop)).external_ids).toMatchObject({ 'neutron:mtu': '1300' });
  expect(await northbound.switchOf(held)).toBeDefined();
  expect((await northbound.dhcpOptionsOf(await named('subnets', 'shop'))).options.dns_server).toBe('{192.0.2.99}');
  expect(await northbound.rows('Logical_Switch_Port', { name: deleted })).toEqual([]);
  expect(await northbound.rows('NAT', { type: 'dnat_and_snat' })).toMatchObject([{ logical_port: web.id }]);
  expect(await northbound.rows('Logical_Router')).toMatchObject([
    { external_ids: { 'neutron:router_name': 'renamed' } },
  ]);
  expect((await northbound.rows('Address_Set')).flatMap(({ addresses }) => addresses)).toContain('192.0.2.128/25');
  expect(await northbound.rows('QoS')).toContainEqual(expect.objectContaining({ bandwidth: { rate: 2000 } }));
  const acls = await northbound.follow(
    'ACL',
    (await northbound.portGroupOf(await named('securitygroups', 'servers'))).acls,
  );
  expect(acls.map(({ action, direction, log }) => [action, direction, log])).toEqual(
    Array(2).fill(['allow-stateless', 'from-lport', false]),
  );

  expect(cloud.nova.events).toEqual(expect.arrayContaining(waiting('nova')));
  const published = (await cloud.notifications()).map(({ message_id }) => message_id);
  const announced = waiting('notifications').map(({ message_id }) => message_id);
  expect(published.slice(0, announced.length)).toEqual(announced);
  expect(await cloud.notifications(held)).toMatchObject([{ event_type: 'network.create.end' }]);
  expect(Object.keys(designate.recordsIn('shop.example.'))).toEqual(['www.shop.example. A']);
  expect(reallocations.map(({ server }) => placement.consumers.get(server).allocations)).toEqual([
    holding(300),
    holding(300),
  ]);
  await eventually(() => {
    expect(vpnAgent.told('vpnservice_updated', { id: waiting('vpn-agents')[0].router_id })).not.toEqual([]);
    expect(dhcpAgent.heard('port_update_end').map(({ port }) => port.id)).toContain(web.id);
    expect(dhcpAgent.heard('port_delete_end')).toMatchObject([{ port_id: deleted }]);
  });

  // With the release's own value, the cloud is still known as ours: what differs is repaired without being accepted.
  await translator.whileStopped(async () => {
    await setFullRepair(oldKeys['deuteron:full-repair']);
    await cloud.nbctl('remove', 'Logical_Switch', `neutron-${shop.id}`, 'external_ids', '"neutron:mtu"');
  });
  await eventually(async () => expect((await northbound.switchOf(shop)).external_ids['neutron:mtu']).toBe('1300'));

  // The rows of the other tables are no obstacle to a create, and still tell why a binding failed.
  const alice = cloud.member('alice', { projectId: shop.project_id });
  expect(await alice.portOn(shop)).toMatchObject({ network_id: shop.id });
  const [{ port_id }] = await cloud.sql('SELECT port_id FROM deuteron_binding_failures');
  expect(JSON.stringify(await cloud.ask('explain', 'port', port_id))).toContain('no-such-host');
});
