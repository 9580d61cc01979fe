import { startCloud } from '@deuteron/testing';

// Each of these settings reaches every project, so they get a cloud to themselves.
it('applies default rules, the default statefulness and logs to the whole cloud', async () => {
  await using cloud = await startCloud({ chassis: [], services: ['api-gateway', 'ovn-translator'] });
  const [admin, alice] = [cloud.admin(), cloud.member('alice')];
  const acls = (where = {}) => cloud.northbound.rows('ACL', where);
  const meters = async () => (await cloud.northbound.rows('Meter')).map(({ name }) => name).sort();

  const peers = { direction: 'ingress', protocol: 'vrrp', remote_group_id: 'PARENT' };
  await admin.defaultSecurityGroupRules.create(peers);
  await expect(admin.defaultSecurityGroupRules.create({ ...peers, protocol: 112 })).rejects.toHaveStatus(409);
  await expect(alice.defaultSecurityGroupRules.create({ direction: 'ingress' })).rejects.toHaveStatus(403);
  const singular = 'security_groups_default_statefulness';
  const settings = admin.collection('security-groups-default-statefulness', { singular });
  const attempts = await Promise.allSettled([1, 2, 3].map(() => settings.create({ stateful: false })));
  expect(attempts.filter(({ status }) => status === 'fulfilled')).toHaveLength(1);

  const web = await alice.securityGroups.create();
  expect(web.stateful).toBe(false);
  expect(web.security_group_rules).toContainEqual(expect.objectContaining({ ...peers, remote_group_id: web.id }));

  const everything = { resource_type: 'security_group' };
  await expect(cloud.manager('manager').logs.create(everything)).rejects.toHaveStatus(403);
  const log = await admin.logs.create(everything);
  await alice.securityGroups.create();
  expect(await acls({ log: true, name: `neutron-${log.id}` })).toHaveLength((await acls()).length);
  expect(await meters()).toEqual(['acl_log_meter', 'acl_log_meter_stateless']);

  await admin.logs.delete(log);
  expect(await acls({ log: true })).toEqual([]);
  expect(await meters()).toEqual([]);
});
