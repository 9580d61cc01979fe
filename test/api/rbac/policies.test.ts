import { sharedApi } from '@deuteron/testing';

const api = await sharedApi();
const admin = api.admin();

const grant = (user, object_type, object, target_tenant, action = 'access_as_shared') =>
  user.rbacPolicies.create({ object_type, object_id: object.id, target_tenant, action });

/** For each type: its collection, what it is made with, and how a guest puts it to use. */
const TYPES = {
  network: {
    collection: 'networks',
    use: async (guest, network) => [guest.ports, await guest.portOn(network)],
  },
  security_group: {
    collection: 'securityGroups',
    use: async (guest, { id }) => [
      guest.ports,
      await guest.portOn(await guest.networks.create(), { security_groups: [id] }),
    ],
  },
  address_group: {
    collection: 'addressGroups',
    async use({ securityGroups, securityGroupRules }, { id }) {
      const rule = { security_group_id: (await securityGroups.create()).id, direction: 'ingress' };
      return [securityGroupRules, await securityGroupRules.create({ ...rule, remote_address_group_id: id })];
    },
  },
  qos_policy: {
    collection: 'qosPolicies',
    use: async ({ networks }, { id }) => [networks, await networks.create({ qos_policy_id: id })],
  },
  address_scope: {
    collection: 'addressScopes',
    attributes: { ip_version: 4 },
    use: async ({ subnetPools }, { id }) => [
      subnetPools,
      await subnetPools.create({ name: 'pool', prefixes: ['10.8.0.0/16'], address_scope_id: id }),
    ],
  },
  subnetpool: {
    collection: 'subnetPools',
    attributes: { name: 'pool', prefixes: ['10.9.0.0/16'], default_prefixlen: 24 },
    use: async ({ networks, subnets }, { id }) => [
      subnets,
      await subnets.create({ network_id: (await networks.create()).id, ip_version: 4, subnetpool_id: id }),
    ],
  },
};

it.each(Object.keys(TYPES))('shares a %s, and withdraws it only once the guest has let go', async (type) => {
  const { collection, attributes, use } = TYPES[type];
  const [alice, bob, carol] = ['alice', 'bob', 'carol'].map((name) => api.member(name));
  const object = await admin[collection].create({ ...attributes, project_id: alice.projectId });
  await expect(bob[collection].show(object)).rejects.toHaveStatus(404);

  const policy = await grant(alice, type, object, bob.projectId);
  const [users, user] = await use(bob, object);

  await expect(carol[collection].show(object)).rejects.toHaveStatus(404);
  await expect(grant(bob, type, object, carol.projectId)).rejects.toFailWith(400, 'InvalidInput');
  await expect(admin.rbacPolicies.delete(policy)).rejects.toFailWith(409, 'RbacPolicyInUse', user.id);
  const handOver = () => alice.rbacPolicies.update(policy, { target_tenant: carol.projectId });
  await expect(handOver()).rejects.toFailWith(409, 'RbacPolicyInUse');

  await users.delete(user);
  expect(await handOver()).toEqual({ ...policy, target_tenant: carol.projectId });
  await expect(bob[collection].show(object)).rejects.toHaveStatus(404);
  expect(await carol[collection].show(object)).toMatchObject({ id: object.id, name: object.name });
});

it('withdraws either of two entries that let a guest in, but not both at once', async () => {
  const [alice, bob] = [api.member('alice'), api.member('bob')];
  const network = await alice.networks.create();
  await expect(grant(alice, 'network', network, '*')).rejects.toHaveStatus(403);
  const policies = [await grant(admin, 'network', network, '*'), await grant(alice, 'network', network, bob.projectId)];
  const port = await bob.portOn(network);

  const replies = await Promise.all(policies.map(({ id }) => admin.request('DELETE', `rbac-policies/${id}`)));

  expect(replies.map(({ status }) => status).sort()).toEqual([204, 409]);
  await bob.ports.delete(port);
  await admin.networks.delete(network);
});

it('makes a network external for as long as it has an entry for that', async () => {
  const [alice, bob] = [api.member('alice'), api.member('bob')];
  const network = await alice.networks.create();

  const policy = await grant(alice, 'network', network, bob.projectId, 'access_as_external');
  expect(await bob.networks.show(network)).toMatchObject({ 'router:external': true, shared: false });

  await alice.rbacPolicies.delete(policy);
  expect(await alice.networks.show(network)).toMatchObject({ 'router:external': false });
});

it("keeps a network external for a project whose router's gateway is on it", async () => {
  const [alice, bob] = [api.member('alice'), api.member('bob')];
  const { network } = await alice.networkWithSubnet();
  const policy = await grant(alice, 'network', network, bob.projectId, 'access_as_external');
  const router = await bob.routers.create({ external_gateway_info: { network_id: network.id } });

  await expect(admin.rbacPolicies.delete(policy)).rejects.toFailWith(409, 'RbacPolicyInUse', router.id);
  await bob.routers.delete(router);
  await alice.rbacPolicies.delete(policy);
});

it('shares a pool only with those who have its address scope', async () => {
  const [alice, bob] = [api.member('alice'), api.member('bob')];
  const scope = await alice.addressScopes.create({ ip_version: 4 });
  const pool = await alice.subnetPools.create({ name: 'pool', prefixes: ['10.7.0.0/16'], address_scope_id: scope.id });

  await expect(grant(alice, 'subnetpool', pool, bob.projectId)).rejects.toFailWith(400, 'InvalidInput', scope.id);
  await grant(alice, 'address_scope', scope, bob.projectId);
  await grant(alice, 'subnetpool', pool, bob.projectId);

  expect(await bob.subnetPools.show(pool)).toMatchObject({ id: pool.id });
});

it('lists, pages and limits the policies of all types together', async () => {
  const [alice, bob] = [api.member('alice'), api.member('bob')];
  await admin.quotas.update(alice.projectId, { rbac_policy: 3 });
  const [network, group] = await Promise.all([alice.networks.create(), alice.securityGroups.create()]);
  const ofNetwork = await grant(alice, 'network', network, bob.projectId);
  const ofGroup = await grant(alice, 'security_group', group, bob.projectId);

  await expect(grant(alice, 'network', network, bob.projectId)).rejects.toFailWith(409, 'DuplicateRbacPolicy');
  await expect(grant(alice, 'security_group', group, bob.projectId, 'access_as_external')).rejects.toHaveStatus(400);
  const page = { sort_key: 'object_type', sort_dir: 'asc', limit: 1 };
  expect(await alice.rbacPolicies.list(page)).toEqual([ofNetwork]);
  expect(await alice.rbacPolicies.list({ ...page, marker: ofNetwork.id })).toEqual([ofGroup]);
  expect(await alice.rbacPolicies.list({ object_type: 'security_group' })).toEqual([ofGroup]);
  expect(await bob.rbacPolicies.list()).toEqual([]);

  await grant(alice, 'network', network, api.member('carol').projectId);
  await expect(grant(alice, 'network', network, api.member('dave').projectId)).rejects.toFailWith(409, 'OverQuota');
});
