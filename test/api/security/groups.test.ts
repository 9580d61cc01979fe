import { sharedApi } from '@deuteron/testing';

const api = await sharedApi();
const admin = api.admin();
const allow = (user, group, attributes = {}) =>
  user.securityGroupRules.create({ security_group_id: group.id, direction: 'ingress', ...attributes });

describe('a default group', () => {
  it('is made once, however many requests need it at the same time', async () => {
    const alice = api.member('alice');

    await Promise.all([1, 2, 3].flatMap(() => [alice.securityGroups.list(), alice.securityGroups.create()]));

    const [group, ...others] = await alice.securityGroups.list({ name: 'default' });
    expect(others).toEqual([]);
    expect(group.security_group_rules.map((rule) => rule.remote_group_id).filter(Boolean)).toEqual([
      group.id,
      group.id,
    ]);
    expect(await alice.securityGroupRules.list({ belongs_to_default_sg: true })).toHaveLength(4);
  });

  it('is not made in a project that a stranger filters by', async () => {
    const [alice, bob] = [api.member('alice'), api.member('bob')];

    expect(await bob.securityGroups.list({ project_id: alice.projectId })).toEqual([]);
    expect(await api.sql('SELECT id FROM securitygroups WHERE project_id = ?', alice.projectId)).toEqual([]);
  });

  it('keeps its name to itself, and comes back after an administrator deletes it', async () => {
    const alice = api.member('alice');
    const [group] = await alice.securityGroups.list();
    const { securityGroups } = alice;

    await expect(securityGroups.create({ name: 'Default' })).rejects.toFailWith(
      409,
      'SecurityGroupDefaultAlreadyExists',
    );
    await expect(securityGroups.update(group, { name: 'x' })).rejects.toFailWith(
      409,
      'SecurityGroupCannotUpdateDefault',
    );
    await expect(securityGroups.delete(group)).rejects.toFailWith(409, 'SecurityGroupCannotRemoveDefault');

    await admin.securityGroups.delete(group);
    expect(await securityGroups.list()).toMatchObject([{ name: 'default', id: expect.not.stringMatching(group.id) }]);
  });
});

describe('a group', () => {
  it("takes its statefulness from its project's setting", async () => {
    const manager = api.manager('manager');
    const settings = manager.collection('security-groups-default-statefulness', {
      singular: 'security_groups_default_statefulness',
    });
    const { projectId: project_id } = manager;
    await expect(settings.create({ stateful: false })).rejects.toHaveStatus(403);

    const setting = await settings.create({ project_id, stateful: false });

    await expect(settings.create({ project_id })).rejects.toHaveStatus(409);
    expect(await manager.securityGroups.createMany([{}, { stateful: true }])).toMatchObject([
      { stateful: false },
      { stateful: true },
    ]);
    await settings.update(setting, { stateful: true });
    expect(await manager.securityGroups.create()).toMatchObject({ stateful: true });
  });
});

describe('a rule', () => {
  it("cannot name another project's group, and names the attribute that is not valid", async () => {
    const [alice, bob] = [api.member('alice'), api.member('bob')];
    const [web, foreign] = await Promise.all([alice.securityGroups.create(), bob.securityGroups.create()]);

    await expect(allow(alice, web, { remote_group_id: foreign.id })).rejects.toFailWith(404, 'SecurityGroupNotFound');
    await expect(allow(alice, web, { protocol: ['tcp'] })).rejects.toFailWith(
      400,
      'SecurityGroupRuleInvalidProtocol',
      'protocol',
    );
    await expect(allow(alice, web, { remote_ip_prefix: '10.0.0.0/8 || 1' })).rejects.toFailWith(400, 'InvalidCIDR');
  });
});

describe('an address group', () => {
  it('is kept while a rule names it', async () => {
    const alice = api.member('alice');
    const offices = await alice.addressGroups.create();
    const rule = await allow(alice, await alice.securityGroups.create(), { remote_address_group_id: offices.id });

    await expect(alice.addressGroups.delete(offices)).rejects.toFailWith(409, 'AddressGroupInUse', rule.id);
    await alice.securityGroupRules.delete(rule);
    await alice.addressGroups.delete(offices);
  });
});
