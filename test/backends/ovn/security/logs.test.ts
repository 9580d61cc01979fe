import { sharedCloud } from '@deuteron/testing';

const cloud = await sharedCloud();

const aclsOf = async (group) => cloud.northbound.follow('ACL', (await cloud.northbound.portGroupOf(group)).acls);
const logged = async (group) =>
  (await aclsOf(group))
    .filter(({ log }) => log)
    .map(({ action, name }) => `${action} ${name}`)
    .sort();
const twice = (action, log) => [`${action} neutron-${log.id}`, `${action} neutron-${log.id}`];
const startLog = (user, attributes) => user.logs.create({ resource_type: 'security_group', ...attributes });

it('logs what a group accepts and drops, for as long as the log is enabled', async () => {
  const manager = cloud.manager('manager');
  const web = await manager.securityGroups.create();

  const log = await startLog(manager, { resource_id: web.id });
  expect(await logged(web)).toEqual([...twice('allow-related', log), ...twice('drop', log)]);
  const labels = (await aclsOf(web)).map(({ label }) => label).filter(Boolean);
  expect(new Set(labels).size).toBe(2);

  await manager.logs.update(log, { enabled: false });
  expect(await logged(web)).toEqual([]);
  expect(await aclsOf(web)).toHaveLength(2);
});

it('hands an ACL over to the next log that covers it', async () => {
  const manager = cloud.manager('manager');
  const web = await manager.securityGroups.create();
  const first = await startLog(manager, { resource_id: web.id, event: 'ACCEPT' });
  const second = await startLog(manager, { resource_id: web.id, event: 'ACCEPT' });
  expect(await logged(web)).toEqual(twice('allow-related', first));

  await manager.logs.update(first, { enabled: false });

  expect(await logged(web)).toEqual(twice('allow-related', second));
});

it('follows a port from group to group, and goes with the port', async () => {
  const manager = cloud.manager('manager');
  const [web, database] = await manager.securityGroups.createMany([{}, {}]);
  const port = await manager.portOn(await manager.networks.create(), { security_groups: [web.id] });
  const log = await startLog(manager, { target_id: port.id, event: 'DROP' });
  expect(await logged(web)).toEqual(twice('drop', log));

  await manager.ports.update(port, { security_groups: [database.id] });
  expect([await logged(web), await logged(database)]).toEqual([[], twice('drop', log)]);

  await manager.ports.delete(port);
  expect(await logged(database)).toEqual([]);
  expect(await manager.logs.list()).toEqual([]);
});

it("goes with its group, and lets the group's Port_Group go", async () => {
  const manager = cloud.manager('manager');
  const web = await manager.securityGroups.create();
  await startLog(manager, { resource_id: web.id });
  await startLog(manager, { resource_id: web.id, enabled: false });

  await manager.securityGroups.delete(web);

  expect(await manager.logs.list()).toEqual([]);
  expect(await cloud.northbound.rows('Port_Group', { name: `pg_${web.id.replaceAll('-', '_')}` })).toEqual([]);
});

it('leaves on the logging that an operator has turned on by hand', async () => {
  const alice = cloud.member('alice');
  const web = await alice.securityGroups.create();
  const [acl] = await aclsOf(web);
  await cloud.nbctl('set', 'ACL', acl._uuid, 'log=true', 'name=debugging');

  await alice.securityGroups.update(web, { stateful: false });

  expect(await logged(web)).toEqual(['allow-stateless debugging']);
});

it('refuses what cannot be logged, or not by this caller', async () => {
  const manager = cloud.manager('manager');
  const web = await manager.securityGroups.create();
  const network = await manager.networks.create();
  const outsider = await manager.portOn(network);
  const direct = await manager.portOn(network, { 'binding:vnic_type': 'direct' });
  const stranger = cloud.manager('stranger');

  await expect(startLog(cloud.member('alice', manager), { resource_id: web.id })).rejects.toHaveStatus(403);
  await expect(startLog(stranger, { resource_id: web.id })).rejects.toFailWith(404, 'ResourceNotFound');
  await expect(startLog(stranger, { target_id: outsider.id })).rejects.toFailWith(404, 'TargetResourceNotFound');
  await expect(startLog(manager, { target_id: direct.id })).rejects.toFailWith(409, 'LoggingTypeNotSupported');
  const mismatched = startLog(manager, { resource_id: web.id, target_id: outsider.id });
  await expect(mismatched).rejects.toFailWith(400, 'InvalidResourceConstraint');
});
