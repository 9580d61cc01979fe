import { sharedApi } from '@deuteron/testing';

const api = await sharedApi();

const ids = (items) => items.map(({ id }) => id);
const statuses = (outcomes) => outcomes.map(({ reason }) => reason?.status ?? 'ok').sort();

async function routerInterface(user) {
  const { subnet } = await user.networkWithSubnet();
  const router = await user.routers.create();
  const { port_id } = await user.routers.act(router, 'add_router_interface', { subnet_id: subnet.id });
  return { router, port_id };
}

it('keeps the order of rules, and ends the audit when it or a rule changes', async () => {
  const alice = api.member('alice');
  const [a, b, c, d] = ids(await alice.firewallRules.createMany([{}, {}, {}, {}]));
  const policy = await alice.firewallPolicies.create({ firewall_rules: [b, a], audited: true });
  const insert = (body) => alice.firewallPolicies.act(policy, 'insert_rule', body);

  expect(await insert({ firewall_rule_id: c })).toMatchObject({ firewall_rules: [c, b, a], audited: false });
  expect(await insert({ firewall_rule_id: d, insert_after: b })).toMatchObject({ firewall_rules: [c, b, d, a] });
  await expect(insert({ firewall_rule_id: d })).rejects.toFailWith(409, 'FirewallRuleAlreadyAssociated');
  await expect(alice.firewallRules.delete(d)).rejects.toFailWith(409, 'FirewallRuleInUse', new RegExp(policy.id));

  await alice.firewallPolicies.update(policy, { audited: true });
  await alice.firewallRules.update(a, { action: 'allow' });
  expect(await alice.firewallPolicies.show(policy)).toMatchObject({ audited: false });
});

it('loses none of the rules that are inserted at once', async () => {
  const alice = api.member('alice');
  const rules = ids(await alice.firewallRules.createMany(Array(5).fill({})));
  const policy = await alice.firewallPolicies.create();

  await Promise.all(
    rules.map((firewall_rule_id) => alice.firewallPolicies.act(policy, 'insert_rule', { firewall_rule_id })),
  );

  expect((await alice.firewallPolicies.show(policy)).firewall_rules.sort()).toEqual(rules.sort());
});

it('refuses by name what would have no effect, or more than was asked', async () => {
  const alice = api.member('alice');
  const firewall_rules = Array.from({ length: 1000 }, () => crypto.randomUUID());

  await expect(alice.firewallGroups.create({ admin_state_up: false })).rejects.toFailWith(
    400,
    'BadRequest',
    /admin_state_up/,
  );
  await expect(alice.firewallRules.create({ protocol: 'tcp', source_port: '0:80' })).rejects.toFailWith(
    400,
    'HTTPBadRequest',
    /source_port/,
  );
  await expect(alice.firewallPolicies.create({ firewall_rules })).rejects.toFailWith(400, 'BadRequest', /999/);
});

it('gives a port to one of two groups that ask at once, until its interface is removed', async () => {
  const alice = api.member('alice');
  const { router, port_id } = await routerInterface(alice);
  await expect(api.member('bob').firewallGroups.create({ ports: [port_id] })).rejects.toFailWith(404, 'PortNotFound');

  const outcomes = await Promise.allSettled([1, 2].map(() => alice.firewallGroups.create({ ports: [port_id] })));

  expect(statuses(outcomes)).toEqual([409, 'ok']);
  const [group] = await alice.firewallGroups.list({ ports: port_id, status: 'ACTIVE' });
  await alice.routers.act(router, 'remove_router_interface', { port_id });
  expect(await alice.firewallGroups.show(group)).toMatchObject({ ports: [], status: 'INACTIVE' });
});

it("lends a shared policy, and keeps a project's own rules and policies to it", async () => {
  const [admin, alice, bob] = [api.admin(), api.member('alice'), api.member('bob')];
  const common = await admin.firewallRules.create({ shared: true });
  const base = await admin.firewallPolicies.create({ shared: true, firewall_rules: [common.id] });
  const own = await alice.firewallRules.create();
  await alice.firewallPolicies.create({ firewall_rules: [own.id, common.id] });
  const group = await alice.firewallGroups.create({ ingress_firewall_policy_id: base.id });

  expect((await bob.firewallRules.show(common)).firewall_policy_id).toEqual([base.id]);
  await expect(bob.firewallPolicies.create({ firewall_rules: [own.id] })).rejects.toFailWith(
    404,
    'FirewallRuleNotFound',
  );
  await expect(admin.firewallPolicies.create({ firewall_rules: [own.id] })).rejects.toFailWith(
    409,
    'FirewallRuleConflict',
  );
  await expect(admin.firewallPolicies.update(base, { shared: false })).rejects.toFailWith(409, 'FirewallPolicyInUse');

  await alice.firewallGroups.delete(group);
  await admin.firewallPolicies.delete(base);
  await admin.firewallRules.update(common, { shared: false });
});

it('makes one default group, which counts toward the quota and which only an administrator deletes', async () => {
  const [admin, alice] = [api.admin(), api.member('alice')];
  await admin.quotas.update(alice.projectId, { firewall_group: 1 });
  const ownRules = async () => ids(await alice.firewallRules.list({ project_id: alice.projectId }));

  const lists = await Promise.all([1, 2, 3].map(() => alice.firewallGroups.list()));

  const [[group]] = lists;
  expect(lists).toEqual(Array(3).fill([expect.objectContaining({ id: group.id, name: 'default' })]));
  await expect(alice.firewallGroups.create()).rejects.toFailWith(409, 'OverQuota');
  await expect(alice.firewallGroups.delete(group)).rejects.toFailWith(409, 'FirewallGroupCannotRemoveDefault');
  const before = await ownRules();
  await admin.firewallGroups.delete(group);
  const after = await ownRules();
  expect([before.length, after.length, new Set([...before, ...after]).size]).toEqual([4, 4, 8]);
});
