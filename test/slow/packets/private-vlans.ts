import { eventually } from '@deuteron/testing';
import { inCommunity, ISOLATED } from '../../support/private-vlans.ts';
import { becomesDropped, isDropped, reaches } from './probes.ts';
import type { World } from './world.ts';

export function privateVlans(world: World): void {
  it('keeps isolated ports apart, lets a community meet, and repairs its port groups', async () => {
    const { cloud } = world;
    const alice = cloud.member('alice');
    const { network } = await alice.networkWithSubnet({}, { name: 'tenants', pvlan: true });
    const suffix = network.id.replaceAll('-', '_');
    const groups = async () =>
      (await cloud.nbctl('--bare', '--columns=name', 'list', 'Port_Group'))
        .split(/\s+/)
        .filter((name) => name.endsWith(suffix))
        .map((name) => name.slice('pvlan_'.length, -suffix.length - 1))
        .sort();
    // They share the default security group, which would let each reach the others.
    const [one, near, far, open] = await Promise.all([
      world.server(alice, network, 'compute1', ISOLATED),
      world.server(alice, network, 'compute1', { name: 'near', ...ISOLATED }),
      world.server(alice, network, 'gateway2', ISOLATED),
      world.server(alice, network, 'gateway2'),
    ]);
    await Promise.all([near, far, open].map((vm) => vm.listen(80)));
    await world.enforced();

    expect(await reaches(one, open.v4, 80)).toBe(one.v4);
    expect(await reaches(open, near.v4, 80)).toBe(open.v4);
    await Promise.all([isDropped(one, near.v4, 80), isDropped(one, far.v4, 80)]);
    expect(await cloud.ask('trace', one.port.id, near.port.id, '--tcp', '80')).toMatchObject({
      fault: {
        cause: 'private_vlan',
        detail: 'private VLAN tenants drops it: near is isolated, and takes packets only from promiscuous ports',
      },
    });

    for (const vm of [one, far]) await alice.ports.update(vm.port, inCommunity('red'));
    await alice.ports.update(near.port, inCommunity('Red'));
    expect(await groups()).toEqual(['community_Red', 'community_red', 'isolated', 'promiscuous']);
    await world.enforced();
    expect(await reaches(one, far.v4, 80)).toBe(one.v4);
    await isDropped(one, near.v4, 80);

    await cloud.nbctl('pg-del', `pvlan_community_red_${suffix}`, '--', 'pg-del', 'pvlan_pg_drop');
    await eventually(async () => expect(await groups()).toContain('community_red'));
    await world.enforced();
    expect(await reaches(one, far.v4, 80)).toBe(one.v4);
    await becomesDropped(one, near.v4, 80);

    await alice.ports.update(near.port, ISOLATED);
    expect(await groups()).toEqual(['community_red', 'isolated', 'promiscuous']);
    await alice.networks.update(network, { pvlan: false });
    expect(await groups()).toEqual([]);
    expect(await reaches(one, near.v4, 80)).toBe(one.v4);
  });
}
