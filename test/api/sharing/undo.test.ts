// A create that OVN refuses is undone for about what it cost, so that its reply can say that nothing was created.
import { sharedApi } from '@deuteron/testing';
import { EXTRA_FOR_OUTBOX } from '../../support/statement-counts.ts';

const api = await sharedApi();
const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const NOTHING_CREATED = [503, 'ServiceUnavailable', 'nothing was created'];
/** A ping, and the question whether any RPC agent is served. */
const PERIODIC = /^DO 0$|\bas `?served\b/i;

/** Has the bulk refused, and counts the statements of its create and of its undo. */
async function costOfRefused(collection, bodies: object[]) {
  const before = await collection.list({ fields: 'id' });
  const sent = await api.statementsDuring(() =>
    api.whileOvnRefuses(() => expect(collection.createMany(bodies)).rejects.toFailWith(...NOTHING_CREATED)),
  );
  expect(await collection.list({ fields: 'id' })).toEqual(before);
  const statements = sent.filter((text) => !PERIODIC.test(text));
  const undoAt = statements.lastIndexOf('START TRANSACTION');
  return { create: undoAt, undo: statements.length - undoAt };
}

async function newProject() {
  const alice = api.manager('alice');
  const roomy = { security_group: 500, security_group_rule: 2000 };
  await api.admin().quotas.update(alice.projectId, roomy);
  const { network } = await alice.networkWithSubnet({ cidr: '10.0.0.0/22' });
  return { alice, network_id: network.id, group: await alice.securityGroups.create() };
}

it.each([
  ['ports', 300, 14, ({ network_id }) => ({ network_id })],
  [
    'securityGroupRules',
    300,
    8,
    ({ group }, index) => ({
      security_group_id: group.id,
      direction: 'ingress',
      protocol: 'tcp',
      port_range_min: index + 1,
      port_range_max: index + 1,
    }),
  ],
  ['securityGroups', 50, 14, () => ({})],
  ['addressGroups', 50, 11, () => ({ addresses: ['192.0.2.0/24'] })],
  ['logs', 10, 8, ({ group }) => ({ resource_type: 'security_group', resource_id: group.id })],
])('undoes a bulk of %s (%i) in %i statements', async (name, count, pinned, body) => {
  const project = await newProject();

  const { undo } = await costOfRefused(
    project.alice[name],
    times(count, (index) => body(project, index)),
  );

  expect(undo).toBe(pinned + EXTRA_FOR_OUTBOX);
});

it('undoes what is created one at a time in no more statements', async () => {
  const { alice, network_id } = await newProject();
  const floating_network_id = (await api.externalNetwork()).network.id;
  const parents = await alice.ports.createMany(times(8, () => ({ network_id })));
  const bulks = {
    networks: () => ({}),
    subnets: (index) => ({ network_id, ip_version: 4, cidr: `10.1.${index}.0/24` }),
    routers: () => ({ external_gateway_info: { network_id: floating_network_id } }),
    floatingIps: () => ({ floating_network_id }),
    trunks: (index) => ({ port_id: parents[index].id }),
  };

  const costs = [];
  for (const [name, body] of Object.entries(bulks))
    costs.push({ name, ...(await costOfRefused(alice[name], times(8, body))) });

  expect(costs.filter(({ create, undo }) => undo > create)).toEqual([]);
});

it('undoes the rest of a bulk of which one is already gone', async () => {
  const { alice, network_id } = await newProject();
  const deleteOne = () =>
    api.sql(
      `DELETE FROM standardattributes
    WHERE id = (SELECT MAX(standard_attr_id) FROM ports WHERE network_id = ?)`,
      network_id,
    );

  const bulk = api.whileOvnRefuses(
    () => alice.ports.createMany(times(3, () => ({ network_id, fixed_ips: [] }))),
    deleteOne,
  );

  await expect(bulk).rejects.toFailWith(...NOTHING_CREATED);
  expect(await alice.ports.list({ network_id, device_owner: '' })).toEqual([]);
});

it('keeps a bulk of groups of which a port has joined one, and says that they may exist', async () => {
  const { alice, network_id } = await newProject();
  const port = await alice.portOn({ id: network_id });
  const join = () =>
    api.sql(
      `INSERT INTO securitygroupportbindings (port_id, security_group_id)
    SELECT ?, id FROM securitygroups WHERE project_id = ? AND name = 'joined'`,
      port.id,
      alice.projectId,
    );

  const bulk = api.whileOvnRefuses(() => alice.securityGroups.createMany([{ name: 'free' }, { name: 'joined' }]), join);

  await expect(bulk).rejects.toFailWith(503, 'ServiceUnavailable', 'may still exist');
  expect(await alice.securityGroups.list({ name: ['free', 'joined'] })).toHaveLength(2);
});
