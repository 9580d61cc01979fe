import { eventually, startCloud } from '@deuteron/testing';
import { format } from 'mysql2';
import { attach } from '../../support/routers.ts';

const cloud = await startCloud({
  chassis: ['compute1'],
  services: ['api-gateway', 'ovn-translator', 'agent-liveness'],
});
const translator = cloud.service('ovn-translator');
const { northbound } = cloud;
const alice = cloud.member('alice');
const repairAll = () => cloud.call('deuteron-translator', 'repair', { scope: 'all' });

/** The services that keep running write these. */
const RENEWED = [
  'deuteron_services',
  'deuteron_leases',
  'deuteron_guards',
  'deuteron_chassis',
  'deuteron_ovn_agents',
  'deuteron_projections',
];

/** Copies the other tables, and resolves to a function that puts the copies back. */
async function backUp() {
  await cloud.settled('ovn');
  const tables = (await cloud.sql('SHOW TABLES'))
    .map((row) => Object.values(row)[0])
    .filter((table) => !RENEWED.includes(table));
  const copies = [];
  for (const table of tables) copies.push([table, await cloud.sql('SELECT * FROM ??', table)]);
  return async () => {
    const inserts = copies.flatMap(([table, rows]) => rows.map((row) => [table, row]));
    const statements = [
      'SET foreign_key_checks = 0',
      ...tables.map((table) => format('DELETE FROM ??', [table])),
      ...inserts.map((values) => format('INSERT INTO ?? SET ?', values, false, 'Z')),
    ];
    await cloud.database.mariadb.load(cloud.database.name, `${statements.join(';\n')};`);
  };
}

const restoreEmpty = await backUp();

it('keeps the addresses and the newer rows that a restored database lacks, until an operator decides', async () => {
  const { network } = await alice.networkWithSubnet({ cidr: '10.0.0.0/29', enable_dhcp: false });
  const portAt = (ip_address) => alice.portOn(network, { fixed_ips: [{ ip_address }] });
  const moved = await portAt('10.0.0.2');
  const { network: outside, subnet } = await cloud.externalNetwork();
  const router = await alice.routers.create({ external_gateway_info: { network_id: outside.id } });
  await attach(alice, router, { subnet_id: moved.fixed_ips[0].subnet_id });
  const group = await alice.securityGroups.create({});
  const [rule] = group.security_group_rules;
  const restore = await backUp();
  await alice.ports.update(moved, { fixed_ips: [{ ip_address: '10.0.0.3' }] });
  const [running, idle] = [await portAt('10.0.0.4'), await portAt('10.0.0.5')];
  const { floating_ip_address } = await alice.floatingIps.create({
    floating_network_id: outside.id,
    port_id: running.id,
  });
  await alice.securityGroupRules.delete(rule);
  await cloud.bind(running);
  await cloud.plug(running);
  await eventually(async () => expect((await northbound.portOf(running)).up).toBe(true));
  const acls = async () => (await northbound.rows('ACL')).length;
  const aclsBefore = await acls();

  await translator.whileStopped(restore);
  await repairAll();

  expect((await alice.portOn(network)).fixed_ips).toMatchObject([{ ip_address: '10.0.0.6' }]);
  await expect(alice.portOn(network)).rejects.toFailWith(409, 'IpAddressGenerationFailure');
  await expect(portAt('10.0.0.4')).rejects.toFailWith(409, 'IpAddressAlreadyAllocated');
  await expect(
    cloud.admin().portOn(outside, { fixed_ips: [{ subnet_id: subnet.id, ip_address: floating_ip_address }] }),
  ).rejects.toFailWith(409, 'IpAddressAlreadyAllocated');
  // A gateway that starts before the translator does not know of them yet.
  await cloud.settled('ovn');
  await cloud.sql('DELETE FROM deuteron_held_addresses');
  await expect(portAt('10.0.0.4')).rejects.toHaveStatus(503);
  expect(await acls()).toBe(aclsBefore);

  const rename = () => expect(alice.ports.update(moved, { name: 'older' })).rejects.toHaveStatus(503);
  for (let updates = 0; updates < 3; updates++) await rename();
  await translator.whileStopped(() => Promise.resolve());
  await rename();
  expect((await northbound.portOf(moved)).external_ids['neutron:cidrs']).toBe('10.0.0.3/29');

  const { code, stdout } = await cloud.deuteron('ovn', 'sync', '--apply');
  expect(stdout).toMatch(new RegExp(`port:${running.id}\n.*\n.*\n +IN USE: it is up on compute1, .* has 10.0.0.4\n`));
  expect(stdout).toMatch(new RegExp(`port:${idle.id}\n.*\n.*\n +not in use now`));
  expect(code).toBe(0);
  await alice.ports.update(moved, { name: 'decided' });
  await portAt('10.0.0.4');
}, 120_000);

it('changes nothing in Northbound when it starts on an empty database', async () => {
  await cloud.admin().logs.create({ resource_type: 'security_group', event: 'ALL' });
  const tables = ['Meter', 'ACL', 'Port_Group', 'Logical_Switch', 'Logical_Switch_Port', 'Logical_Router', 'NAT'];
  const content = async () => {
    const rows = (await Promise.all(tables.map((table) => northbound.rows(table)))).flat();
    return Object.fromEntries(rows.map((row) => [row._uuid, row]));
  };
  await cloud.settled('ovn');
  const before = await content();
  cloud.leaveBroken();

  await translator.whileStopped(restoreEmpty);
  expect(await repairAll()).toMatchObject({ repaired: 0, orphans: expect.arrayContaining(['logging:all']) });
  expect(await content()).toEqual(before);

  await cloud.call('deuteron-translator', 'accept');
  await repairAll();
  expect(await northbound.rows('Meter')).toHaveLength(2);
});
