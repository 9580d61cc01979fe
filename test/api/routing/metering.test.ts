import { sharedApi } from '@deuteron/testing';

const api = await sharedApi();
const manager = () => api.user({ name: 'manager', roles: ['manager', 'member', 'reader'] });

it('lets one of two overlapping rules in, and deletes the rules with their label', async () => {
  const alice = manager();
  const label = await alice.meteringLabels.create();
  const add = (more) => alice.meteringRules.create({ metering_label_id: label.id, direction: 'ingress', ...more });

  const outcomes = await Promise.allSettled(['10.0.0.7/24', '10.0.0.7'].map((each) => add({ remote_ip_prefix: each })));

  expect(outcomes.map(({ reason }) => reason?.status ?? 201).sort()).toEqual([201, 409]);
  expect(await add({ remote_ip_prefix: '10.0.0.7', excluded: true })).toMatchObject({
    remote_ip_prefix: '10.0.0.7/32',
  });
  await expect(add({})).rejects.toFailWith(400, 'Invalid', /needs one of/);
  await expect(add({ remote_ip_prefix: '::/0', source_ip_prefix: '::/0' })).rejects.toFailWith(400, 'Invalid');
  await expect(add({ source_ip_prefix: '10.0.0.0/8', destination_ip_prefix: '::/0' })).rejects.toFailWith(
    400,
    'Invalid',
  );
  await expect(alice.meteringLabels.update(label, { name: 'new' })).rejects.toFailWith(400, 'HTTPBadRequest', /name/);
  await alice.meteringLabels.delete(label);
  expect(await alice.meteringRules.list()).toEqual([]);
});

it("keeps a manager from another project's labels and traffic", async () => {
  const [alice, bob] = [manager(), manager()];
  const label = await alice.meteringLabels.create();
  const rule = { metering_label_id: label.id, direction: 'egress', source_ip_prefix: '0.0.0.0/0', excluded: true };

  await expect(bob.meteringRules.create(rule)).rejects.toFailWith(404, 'MeteringLabelNotFound');
  await expect(bob.meteringLabels.create({ shared: true })).rejects.toFailWith(403, 'PolicyNotAuthorized');
});

it('refuses more rules than a label may have', async () => {
  const alice = manager();
  const label = await alice.meteringLabels.create();
  const rule = { metering_label_id: label.id, direction: 'egress', source_ip_prefix: '10.0.0.0/8' };

  await expect(alice.meteringRules.createMany(Array(257).fill(rule))).rejects.toFailWith(
    400,
    'BadRequest',
    /max_metering_label_rules/,
  );
});
