import { sharedApi } from '@deuteron/testing';
import { policyWith } from '../../support/qos-policies.ts';

const api = await sharedApi();
const admin = api.admin();
const rulesOf = (user, policy, type) => user.qosPolicies.nested(policy, `${type}_rules`);

it('lets a manager keep policies and a member only use them', async () => {
  const alice = api.member('alice');
  const manager = api.manager('mary', alice);
  await expect(alice.qosPolicies.create()).rejects.toHaveStatus(403);

  const policy = await manager.qosPolicies.create({ name: 'gold' });
  const rule = await rulesOf(manager, policy, 'bandwidth_limit').create({ max_kbps: '100' });

  expect(rule).toEqual({ id: rule.id, max_kbps: 100, max_burst_kbps: 0, direction: 'egress' });
  expect(await alice.collection('policies').show(policy)).toMatchObject({
    rules: [{ ...rule, type: 'bandwidth_limit', qos_policy_id: policy.id }],
    revision_number: policy.revision_number + 1,
  });
  const alias = (user) => user.collection('qos/alias-bandwidth-limit-rules');
  await expect(alias(alice).update(rule, { max_kbps: 1 })).rejects.toHaveStatus(403);
  await expect(alias(api.manager('stranger')).delete(rule)).rejects.toHaveStatus(404);
  expect(await alias(manager).update(rule, { max_kbps: 200 })).toEqual({ ...rule, max_kbps: 200 });
  await alias(manager).delete(rule);
  expect(await rulesOf(alice, policy, 'bandwidth_limit').list()).toEqual([]);
});

it("does not reach a rule through another project's own policy", async () => {
  const [alice, bob] = [api.manager('alice'), api.manager('bob')];
  const [rule] = (await policyWith(api, alice, { dscp_marking: { dscp_mark: 26 } })).rules;
  const through = rulesOf(bob, await bob.qosPolicies.create(), 'dscp_marking');

  const direct = (user) => rulesOf(user, rule.qos_policy_id, 'dscp_marking').create({ dscp_mark: 0 });
  await expect(direct(bob)).rejects.toFailWith(404, 'QosPolicyNotFound');
  await expect(direct(api.member('carol'))).rejects.toFailWith(403, 'PolicyNotAuthorized');
  await expect(through.show(rule)).rejects.toFailWith(404, 'QosRuleNotFound');
  await expect(through.update(rule, { dscp_mark: 0 })).rejects.toFailWith(404, 'QosRuleNotFound');
  await expect(through.delete(rule)).rejects.toFailWith(404, 'QosRuleNotFound');
  await expect(bob.qosPolicies.list({ limit: 1, marker: rule.qos_policy_id })).rejects.toHaveStatus(404);
  expect((await alice.qosPolicies.show(rule.qos_policy_id)).rules).toEqual([rule]);
});

it('refuses rules that repeat or contradict each other, also when they race', async () => {
  const policy = await policyWith(api, api.member('alice'), {
    bandwidth_limit: { max_kbps: 100 },
    minimum_packet_rate: { min_kpps: 1, direction: 'any' },
  });
  const add = (type, rule) => rulesOf(admin, policy, type).create(rule);

  await expect(add('bandwidth_limit', { max_kbps: 5 })).rejects.toFailWith(409, 'QoSRulesConflict');
  await expect(add('minimum_bandwidth', { min_kbps: 101 })).rejects.toFailWith(409, 'QoSRuleParameterConflict');
  await expect(add('minimum_packet_rate', { min_kpps: 1 })).rejects.toFailWith(409, 'QoSRuleParameterConflict');
  const inbound = await add('minimum_bandwidth', { min_kbps: 101, direction: 'ingress' });
  await expect(rulesOf(admin, policy, 'minimum_bandwidth').update(inbound, { direction: 'egress' })).rejects.toFailWith(
    409,
    'QoSRuleParameterConflict',
  );
  const raced = await Promise.allSettled([8, 10, 12].map((dscp_mark) => add('dscp_marking', { dscp_mark })));
  expect(raced.filter(({ status }) => status === 'fulfilled')).toHaveLength(1);
});

it("gives a project's new networks its one default policy", async () => {
  const alice = api.member('alice');
  const [usual, other] = [await policyWith(api, alice, {}, { is_default: true }), await policyWith(api, alice)];

  await expect(admin.qosPolicies.update(other, { is_default: true })).rejects.toFailWith(
    409,
    'QoSPolicyDefaultAlreadyExists',
  );
  expect(await alice.qosPolicies.list({ is_default: true, fields: 'id' })).toEqual([{ id: usual.id }]);
  expect((await alice.networks.create()).qos_policy_id).toBe(usual.id);
  expect((await alice.networks.create({ qos_policy_id: other.id })).qos_policy_id).toBe(other.id);
  await admin.qosPolicies.update(usual, { is_default: false });
  expect((await alice.networks.create()).qos_policy_id).toBeNull();
});

it('keeps a policy shared and in being while others use it, and an imposed one attached', async () => {
  const [alice, bob] = [api.member('alice'), api.member('bob')];
  const policy = await policyWith(api, alice);
  const network = await bob.networks.create();
  await expect(bob.portOn(network, { qos_policy_id: policy.id })).rejects.toFailWith(404, 'QosPolicyNotFound');

  await admin.qosPolicies.update(policy, { shared: true });
  const port = await bob.portOn(network, { qos_policy_id: policy.id });
  await expect(admin.qosPolicies.update(policy, { shared: false })).rejects.toFailWith(409, 'RbacPolicyInUse');
  await expect(admin.qosPolicies.delete(policy)).rejects.toFailWith(409, 'QosPolicyInUse', port.id);
  await bob.ports.delete(port);
  await admin.qosPolicies.update(policy, { shared: false });

  await admin.networks.update(network, { qos_policy_id: policy.id });
  await expect(bob.networks.update(network, { qos_policy_id: null })).rejects.toFailWith(
    403,
    'PolicyRemoveAuthorizationError',
  );
});

it('lets no policy meet a port or a network that would ignore it', async () => {
  const alice = api.member('alice');
  const limit = await policyWith(api, alice, { bandwidth_limit: { max_kbps: 100 } });
  const packets = await policyWith(api, alice, { packet_rate_limit: { max_kpps: 100 } });
  const [limited, plain] = [await alice.networks.create({ qos_policy_id: limit.id }), await alice.networks.create()];
  const direct = await alice.portOn(plain, { 'binding:vnic_type': 'direct' });

  for (const attempt of [
    () => alice.portOn(limited, { 'binding:vnic_type': 'direct' }),
    () => alice.portOn(plain, { qos_policy_id: packets.id }),
    () => alice.ports.update(direct, { qos_policy_id: limit.id }),
    () => alice.networks.update(plain, { qos_policy_id: limit.id }),
    () => rulesOf(admin, limit, 'packet_rate_limit').create({ max_kpps: 1 }),
  ]) {
    await expect(attempt()).rejects.toFailWith(409, 'QosRuleNotSupported');
  }
  await expect(alice.networks.create({ qos_policy_id: packets.id })).rejects.toFailWith(
    409,
    'QosRuleNotSupportedByNetwork',
  );
});

it("asks Placement for a port's guarantee, and keeps that rule fixed under a server", async () => {
  const alice = api.member('alice');
  const policy = await policyWith(api, alice, {
    minimum_bandwidth: [{ min_kbps: 10 }, { min_kbps: 20, direction: 'ingress' }],
  });
  const network = await alice.networks.create({ qos_policy_id: policy.id });
  const port = await api.bind(await alice.portOn(network));

  const { id } = port.resource_request.request_groups[0];
  const required = ['CUSTOM_NETWORK_TUNNEL_PROVIDER', 'CUSTOM_VNIC_TYPE_NORMAL'];
  const resources = { NET_BW_EGR_KILOBIT_PER_SEC: 10, NET_BW_IGR_KILOBIT_PER_SEC: 20 };
  expect(await admin.ports.list({ id: port.id, fields: 'resource_request' })).toEqual([
    { resource_request: { request_groups: [{ id, required, resources }], same_subtree: [id] } },
  ]);
  expect(await alice.ports.show(port)).not.toHaveProperty('resource_request');
  await expect(rulesOf(admin, policy, 'minimum_bandwidth').delete(policy.rules[0])).rejects.toHaveStatus(501);
});

it('lists the types of rule that OVN enforces, and their parameters to an administrator', async () => {
  const [types, adminTypes] = [api.reader('rita'), admin].map((user) => user.collection('qos/rule-types'));

  expect(await types.list()).toEqual([
    { type: 'bandwidth_limit' },
    { type: 'dscp_marking' },
    { type: 'minimum_bandwidth' },
  ]);
  expect(await types.list({ all_rules: true })).toHaveLength(5);
  await expect(types.show('dscp_marking')).rejects.toHaveStatus(403);
  await expect(adminTypes.show('other')).rejects.toHaveStatus(404);
  expect((await adminTypes.show('minimum_bandwidth')).drivers[0].supported_parameters).toEqual([
    { parameter_name: 'min_kbps', parameter_type: 'range', parameter_values: { start: 0, end: 2147483647 } },
    { parameter_name: 'direction', parameter_type: 'choices', parameter_values: ['ingress', 'egress'] },
  ]);
});
