import { sharedApi } from '@deuteron/testing';

const api = await sharedApi();
const admin = api.admin();

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const usage = async (user, resource) => (await user.quotas.read(user.projectId, 'details')).quota[resource].used;

it('sets, lists and resets the limits of a project', async () => {
  const alice = api.member('alice');
  const defaults = (await alice.quotas.read(alice.projectId, 'default')).quota;
  expect(defaults).toMatchObject({ rbac_policy: 10, router_route: 30, trunk: -1, vpnservice: -1 });

  const changed = { ...defaults, network: 3, port: -1 };
  expect(await admin.quotas.update(alice.projectId, { network: '3', port: -1 })).toEqual(changed);
  expect(await alice.quotas.show(alice.projectId)).toEqual(changed);
  expect(await api.manager('mallory', alice).quotas.list()).toEqual([
    { ...changed, project_id: alice.projectId, tenant_id: alice.projectId },
  ]);

  await admin.quotas.delete(alice.projectId);
  expect(await alice.quotas.show(alice.projectId)).toEqual(defaults);
  await expect(admin.quotas.delete(alice.projectId)).rejects.toFailWith(404, 'TenantQuotaNotFound');
});

it("keeps a project's limits and usage from strangers, and from its own members' hands", async () => {
  const [alice, stranger] = [api.member('alice'), api.manager('stranger')];

  await expect(stranger.quotas.show(alice.projectId)).rejects.toHaveStatus(403);
  await expect(stranger.quotas.read(alice.projectId, 'details')).rejects.toFailWith(403, 'AdminRequired');
  await expect(alice.quotas.update(alice.projectId, { port: -1 })).rejects.toHaveStatus(403);
  expect((await alice.request('GET', 'quotas/tenant')).body).toEqual({ tenant: { tenant_id: alice.projectId } });
});

it.each([{ port: -2 }, { port: 2 ** 31 }, { port: 'many' }, { volumes: 1 }])('refuses the limits %j', (limits) =>
  expect(admin.quotas.update(api.member('alice').projectId, limits)).rejects.toHaveStatus(400),
);

it('lowers a limit below the usage only by force', async () => {
  const alice = api.member('alice');
  await alice.networks.createMany([{}, {}]);

  await expect(admin.quotas.update(alice.projectId, { subnet: 5, network: 1 })).rejects.toHaveStatus(400);
  expect((await alice.quotas.show(alice.projectId)).subnet).not.toBe(5);

  await admin.quotas.update(alice.projectId, { network: 1, force: true });
  await expect(alice.networks.create()).rejects.toFailWith(409, 'OverQuota', "['network']");
});

it('refuses a bulk create whole, and has room again after a delete', async () => {
  const alice = api.member('alice');
  await admin.quotas.update(alice.projectId, { network: 2 });

  await expect(alice.networks.createMany([{}, {}, {}])).rejects.toFailWith(409, 'OverQuota');
  const [first] = await alice.networks.createMany([{}, {}]);
  await alice.networks.delete(first);
  await alice.networks.create();

  expect(await usage(alice, 'network')).toBe(2);
});

it('sets no credit aside for a lone create, and counts the ports only once for a whole burst', async () => {
  const alice = api.member('alice');
  const network = await alice.networks.create();
  const credit = `SELECT MAX(turn) AS turns, MAX(remaining) AS most FROM deuteron_quota_credits
    WHERE project_id = ? AND resource = 'port'`;
  await alice.portOn(network);
  const [lone] = await api.sql(credit, alice.projectId);

  await Promise.all(times(8, () => alice.portOn(network)));

  expect(lone.most).toBe(0);
  expect(await api.sql(credit, alice.projectId)).toMatchObject([{ turns: lone.turns + 1 }]);
});

it('applies a lowered limit to the very next create', async () => {
  const alice = api.member('alice');
  const network = await alice.networks.create();
  await alice.portOn(network);
  await alice.portOn(network);

  await admin.quotas.update(alice.projectId, { port: await usage(alice, 'port') });

  await expect(alice.portOn(network)).rejects.toFailWith(409, 'OverQuota');
});

it("counts a new group's first rules against the quota of rules", async () => {
  const alice = api.member('alice');
  await alice.securityGroups.list();
  await admin.quotas.update(alice.projectId, { security_group_rule: 5 });

  await expect(alice.securityGroups.create()).rejects.toFailWith(409, 'OverQuota', 'security_group_rule');
  expect(await usage(alice, 'security_group')).toBe(1);
});

it('leaves Neutron no old tally to trust', async () => {
  const alice = api.member('alice');
  await api.sql("INSERT INTO quotausages VALUES (?, 'network', FALSE, 0, 0)", alice.projectId);

  await alice.networks.create();

  expect(await api.sql('SELECT 1 FROM quotausages WHERE project_id = ? AND NOT dirty', alice.projectId)).toEqual([]);
});
