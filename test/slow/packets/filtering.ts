import { eventually } from '@deuteron/testing';
import { becomesDropped, isDropped, reaches } from './probes.ts';
import type { World } from './world.ts';

const SPARE_ADDRESS = '10.0.0.250';

export function filtering(world: World): void {
  let alice, server, friend, stranger;

  beforeAll(async () => {
    alice = world.cloud.member('alice');
    const { network } = await alice.networkWithSubnet({ allocation_pools: [{ start: '10.0.0.2', end: '10.0.0.200' }] });
    [server, friend, stranger] = await Promise.all(
      ['gateway1', 'compute1', 'gateway1'].map((host) => world.server(alice, network, host)),
    );
    await Promise.all([server.listen(80), server.listen(81)]);
  });

  /** Gives the server a new group, and no other. */
  async function protect(attributes = {}) {
    const group = await alice.securityGroups.create({ name: 'server', ...attributes });
    await alice.ports.update(server.port, { security_groups: [group.id] });
    return group;
  }

  const allow = (group, port: number, more = {}) =>
    alice.securityGroupRules.create({
      security_group_id: group.id,
      direction: 'ingress',
      protocol: 'tcp',
      port_range_min: port,
      port_range_max: port,
      ...more,
    });

  it('opens and closes a port', async () => {
    await Promise.all([reaches(friend, server.v4, 80), reaches(friend, server.v4, 81)]);
    const group = await protect();
    const rule = await allow(group, 80);
    await world.enforced();

    await reaches(friend, server.v4, 80);
    await becomesDropped(friend, server.v4, 81);

    await alice.securityGroupRules.delete(rule);
    await allow(group, 81);
    await reaches(friend, server.v4, 81);
    await becomesDropped(friend, server.v4, 80);
  });

  it("admits a remote group's members, as they come and go", async () => {
    const friends = await alice.securityGroups.create({ name: 'friends' });
    const move = (vm, groups) => alice.ports.update(vm.port, { security_groups: groups });
    await move(friend, [friends.id]);
    await allow(await protect(), 80, { remote_group_id: friends.id });
    await world.enforced();

    await reaches(friend, server.v4, 80);
    await becomesDropped(stranger, server.v4, 80);

    await Promise.all([move(stranger, [friends.id]), move(friend, friend.port.security_groups)]);
    await reaches(stranger, server.v4, 80);
    await becomesDropped(friend, server.v4, 80);
  });

  it("admits an address group's addresses, as they come and go", async () => {
    const addresses = await alice.addressGroups.create({ name: 'admins', addresses: [`${friend.v4}/32`] });
    await allow(await protect(), 80, { remote_address_group_id: addresses.id });
    await world.enforced();

    await reaches(friend, server.v4, 80);
    await becomesDropped(stranger, server.v4, 80);

    await alice.addressGroups.act(addresses, 'add_addresses', { addresses: [`${stranger.v4}/32`] });
    await alice.addressGroups.act(addresses, 'remove_addresses', { addresses: [`${friend.v4}/32`] });
    await reaches(stranger, server.v4, 80);
    await becomesDropped(friend, server.v4, 80);
  });

  it('lets replies out of a stateful group by themselves, and out of a stateless one only by a rule', async () => {
    const closeEgress = (group) =>
      Promise.all(group.security_group_rules.map((rule) => alice.securityGroupRules.delete(rule)));
    const stateful = await protect();
    await Promise.all([allow(stateful, 80), closeEgress(stateful)]);
    await world.enforced();
    await reaches(friend, server.v4, 80);

    const stateless = await protect({ stateful: false });
    await allow(stateless, 80);
    await world.enforced();
    await reaches(friend, server.v4, 80);

    await closeEgress(stateless);
    await becomesDropped(friend, server.v4, 80);
  });

  it("drops what a server sends from another's IP or MAC address, until an address pair allows it", async () => {
    const group = await protect();
    await Promise.all([allow(group, 80), allow(group, 9, { protocol: 'udp' })]);
    // Datagrams show what arrives even when no reply could find its way back.
    const inbox = await server.daemon('inbox', ['socat', '-u', 'UDP4-RECV:9', '-']);
    const send = (text: string, source: string) =>
      friend.pipe(`${text}\n`, 'socat', '-u', '-', `UDP4-SENDTO:${server.v4}:9,bind=${source}`);
    const arrives = (text: string, source: string) =>
      eventually(async () => {
        await send(text, source);
        expect(inbox.log()).toContain(text);
      });
    // A neighbour that needs no ARP leaves the datagram itself as the only thing to refuse.
    const useMac = (mac: string) =>
      friend.ip(
        `link set eth0 address ${mac}`,
        `neighbour replace ${server.v4} lladdr ${server.port.mac_address} dev eth0`,
      );
    const vrrpMac = '00:00:5e:00:01:01';
    await friend.ip(`address add ${SPARE_ADDRESS}/32 dev eth0`);
    await useMac(friend.port.mac_address);
    await arrives('honest', friend.v4);

    await send('forged IP', SPARE_ADDRESS);
    await useMac(vrrpMac);
    await send('forged MAC', friend.v4);
    await useMac(friend.port.mac_address);
    await arrives('sent last', friend.v4);
    expect(inbox.log()).not.toContain('forged');

    await alice.ports.update(friend.port, {
      allowed_address_pairs: [{ ip_address: SPARE_ADDRESS }, { ip_address: friend.v4, mac_address: vrrpMac }],
    });
    expect(await reaches(friend, server.v4, 80, SPARE_ADDRESS)).toBe(SPARE_ADDRESS);
    await useMac(vrrpMac);
    await arrives('paired MAC', friend.v4);
    await useMac(friend.port.mac_address);
  });

  it('lets nothing into a port without a group, and everything into one without port security', async () => {
    await alice.ports.update(server.port, { security_groups: [], port_security_enabled: false });
    await reaches(stranger, server.v4, 81);

    await alice.ports.update(server.port, { port_security_enabled: true });
    await becomesDropped(stranger, server.v4, 81);
    await isDropped(friend, server.v4, 80);
  });
}
