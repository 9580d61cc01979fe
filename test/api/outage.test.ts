import { eventually, startCloud } from '@deuteron/testing';

it('undoes a create, keeps an update and accepts a delete while Northbound is away, and then converges', async () => {
  await using cloud = await startCloud({ chassis: [], config: { deuteron: { ovn_timeout: 2 } } });
  const alice = cloud.member('alice');
  const [kept, doomed] = await eventually(() => alice.networks.createMany([{ name: 'kept' }, { name: 'doomed' }]));

  await cloud.servers.northbound.whileStopped(async () => {
    await expect(alice.networks.create({ name: 'never' })).rejects.toFailWith(
      503,
      'ServiceUnavailable',
      /nothing was created/,
    );
    await expect(alice.networks.update(kept, { mtu: 1300 })).rejects.toFailWith(503, 'ServiceUnavailable', /is stored/);
    await alice.networks.delete(doomed);

    expect(await alice.networks.list()).toMatchObject([{ name: 'kept', mtu: 1300 }]);
  });
  await cloud.settled();

  expect(await cloud.northbound.rows('Logical_Switch')).toMatchObject([{ external_ids: { 'neutron:mtu': '1300' } }]);
  const ends = (await cloud.notifications())
    .map(({ event_type }) => event_type)
    .filter((type) => type.endsWith('.end'));
  expect(ends).toEqual(['network.create.end', 'network.update.end', 'network.delete.end']);
});
