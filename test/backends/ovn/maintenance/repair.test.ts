import { eventually, startCloud } from '@deuteron/testing';

const cloud = await startCloud({
  services: ['api-gateway', 'ovn-translator', 'maintenance'],
  chassis: [],
  config: { deuteron: { stale_repair_interval: 0.2, full_repair_interval: 0 } },
});
const alice = cloud.member('alice');

const nameInOvn = async (network) => (await cloud.northbound.switchOf(network)).external_ids['neutron:network_name'];
const swept = (scope: string, outcome: string) =>
  cloud.service('maintenance').metric('deuteron_sweep_keys_total', { scope, outcome });

// These tests change SQL as a Neutron did that died before it could write to OVN.

it('brings changes to Northbound that only their revision gives away', async () => {
  const networks = await alice.networks.createMany([{ name: 'old' }, { name: 'old' }]);

  await cloud.sql(
    `UPDATE networks JOIN standardattributes sa ON sa.id = standard_attr_id
     SET name = 'new', revision_number = revision_number + 1, updated_at = NOW() - INTERVAL 1 HOUR WHERE networks.id IN (?)`,
    networks.map(({ id }) => id),
  );

  await eventually(async () => expect(await Promise.all(networks.map(nameInOvn))).toEqual(['new', 'new']));
  await eventually(async () => expect(await swept('stale', 'repaired')).toBeGreaterThanOrEqual(2));
});

it('finishes a deletion that only SQL recorded', async () => {
  const group = await alice.addressGroups.create({ addresses: ['192.0.2.0/24'] });
  const sets = () => cloud.northbound.rows('Address_Set', { external_ids: { 'neutron:address_group_id': group.id } });
  const records = () => cloud.sql('SELECT * FROM ovn_revision_numbers WHERE resource_uuid = ?', group.id);
  expect(await sets()).not.toEqual([]);
  await eventually(async () => expect(await records()).toHaveLength(1));

  await cloud.sql(
    'DELETE sa FROM standardattributes sa JOIN address_groups g ON g.standard_attr_id = sa.id WHERE g.id = ?',
    group.id,
  );

  await eventually(async () => expect(await sets()).toEqual([]));
  await eventually(async () => expect(await records()).toEqual([]));
});

it('finds a change that left no trace by comparing everything', async () => {
  const network = await alice.networks.create({ name: 'old' });
  await cloud.reconfigure({ deuteron: { full_repair_interval: 0.2 } }, ['maintenance']);

  await cloud.sql("UPDATE networks SET name = 'new' WHERE id = ?", network.id);

  await eventually(async () => expect(await nameInOvn(network)).toBe('new'));
  await eventually(async () => expect(await swept('all', 'repaired')).toBe(1));
});

it('writes only what a request touches until the plan of an adopted cloud is accepted', async () => {
  const [stale, drifted, touched] = await alice.networks.createMany([
    { name: 'old' },
    { name: 'old' },
    { name: 'old' },
  ]);
  const rename = (network) =>
    cloud.nbctl('set', 'Logical_Switch', `neutron-${network.id}`, 'external_ids:"neutron:network_name"=theirs');
  await cloud.reconfigure({ deuteron: { full_repair_interval: 0 } }, ['maintenance']);
  await cloud.nbctl('set', 'NB_Global', '.', 'external_ids:"deuteron:full-repair"=report');

  await cloud.sql(
    `UPDATE networks JOIN standardattributes sa ON sa.id = standard_attr_id
     SET name = 'new', revision_number = revision_number + 1, updated_at = NOW() - INTERVAL 1 HOUR WHERE networks.id = ?`,
    stale.id,
  );
  await rename(drifted);
  await alice.networks.update(touched, { name: 'asked' });
  await rename(touched);

  await eventually(async () => expect(await swept('stale', 'reported')).toBeGreaterThan(0));
  await eventually(async () => expect(await nameInOvn(touched)).toBe('asked'));
  expect(await Promise.all([stale, drifted].map(nameInOvn))).toEqual(['old', 'theirs']);

  await cloud.call('deuteron-translator', 'accept');
  await eventually(async () => expect(await Promise.all([stale, drifted].map(nameInOvn))).toEqual(['new', 'old']));
});
