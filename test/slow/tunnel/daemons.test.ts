// The drivers against real daemons, on two machines with a cable between them and no cloud.
import { join } from 'node:path';
import { TunnelReason } from '@deuteron/bus';
import { describeWithPackets, eventually, freshFolder } from '@deuteron/testing';
import { DaemonHome } from '../../../libs/node/vpn/src/ike-daemon.ts';
import { Libreswan } from '../../../libs/node/vpn/src/libreswan/libreswan.ts';
import { reasonIn } from '../../../libs/node/vpn/src/reasons.ts';
import { StrongSwan } from '../../../libs/node/vpn/src/strongswan/strongswan.ts';
import { tunnelOf } from '../../../libs/node/vpn/src/tunnel.ts';
import { Machine } from '../../support/packets/machine.ts';
import { CIPHERS, GROUPS, hostedConnection, installLibreswan, INTEGRITIES, LIBRESWAN } from './connections.ts';

const DRIVERS = {
  strongswan: (home, listener) => new StrongSwan(home, { programs: '/usr/lib/ipsec', inUserspace: true }, listener),
  libreswan: (home, listener) => new Libreswan(home, { programs: LIBRESWAN }, listener),
};

/** Stands in for a named namespace, which would outlast a test run that is killed. */
function namespaceOn(machine: Machine) {
  const daemons = [];
  return {
    processes: async () => daemons.map(({ pid }) => pid),
    stopProcesses: async () => void (await Promise.all(daemons.splice(0).map((daemon) => daemon.kill()))),
    async launch({ command, env = {}, mounts }) {
      const [[target, source]] = Object.entries(mounts);
      const variables = Object.entries(env).map((pair) => pair.join('='));
      const mounted = [
        'unshare',
        '--mount',
        'sh',
        '-c',
        'mount --bind "$0" "$1" && shift && exec "$@"',
        source,
        target,
      ];
      daemons.push(await machine.daemon('ike', [...mounted, 'env', ...variables, ...command]));
      return new AbortController().signal;
    },
  };
}

describeWithPackets('IKE daemons', () => {
  let folder: string;
  let ends;

  /** Both ends of a connection between the nth subnets of the two machines. */
  function pair(n: number, common = {}, onlyRight = {}) {
    const [left, right] = [1, 2].map((side) => ({
      address: common.ipv6 ? `2001:db8::${side}` : `198.51.100.${side}`,
      id: `@end${side}-${n}.example`,
      cidrs: [`10.${side}.${n}.0/24`],
    }));
    const facing = (own, peer) => ({
      ...{ external_ip: own.address, local_id: own.id, local_cidrs: own.cidrs },
      ...{ peer_address: peer.address, peer_id: peer.id, peer_cidrs: peer.cidrs },
      ...common,
    });
    return [facing(left, right), { ...facing(right, left), ...onlyRight }].map((end) =>
      tunnelOf(hostedConnection(end)),
    );
  }

  /** Loads the pairs into new daemons, and has the left one initiate them all. */
  async function connect(pairs, kinds = ['strongswan', 'strongswan']) {
    const [left, right] = await Promise.all(
      ends.map(async (end, side) => {
        const log = [];
        const listener = { changed() {}, logged: (line, ids) => log.push({ line, ids }) };
        end.daemon?.detach();
        await end.home.clear();
        const daemon = (end.daemon = DRIVERS[kinds[side]](end.home, listener));
        await daemon.attach();
        const refusals = await daemon.load(pairs.map((both) => both[side]));
        const linesAbout = async ({ id }) => {
          await daemon.states();
          return log.filter(({ ids }) => ids.includes(id)).map(({ line }) => line);
        };
        return { daemon, refusals, linesAbout };
      }),
    );
    await left.daemon.states();
    for (const [{ id }] of pairs) await left.daemon.initiate(id);
    return { left, right };
  }

  const untilUp = (end, tunnels) =>
    eventually(async () => {
      const states = await end.daemon.states();
      expect(tunnels.filter(({ id }) => !states.get(id)?.complete)).toEqual([]);
    });

  const untilReason = (end, tunnel, reason) =>
    eventually(async () => {
      const lines = await end.linesAbout(tunnel);
      expect({ last: lines.map(reasonIn).findLast(Boolean), lines }).toEqual({ last: reason, lines });
    });

  beforeAll(async () => {
    folder = (await freshFolder()).path;
    ends = ['left', 'right'].map((name) => {
      const machine = new Machine(folder, name);
      return { machine, home: new DaemonHome(namespaceOn(machine), join(folder, name)) };
    });
    await Promise.all(ends.map(({ machine }) => machine.start()));
    await installLibreswan(ends[0].machine);
    await ends[0].machine.wire('wan', ends[1].machine, 'wan');
    for (const [index, { machine }] of ends.entries()) {
      const side = index + 1;
      await machine.ip(
        `address add 198.51.100.${side}/24 dev wan`,
        `address add 2001:db8::${side}/64 dev wan nodad`,
        `address add fd00:${side}::1/128 dev lo`,
        ...CIPHERS.map((_, n) => `address add 10.${side}.${n}.1/32 dev lo`),
      );
    }
  });

  afterAll(async () => {
    for (const { daemon } of ends) daemon?.detach();
    await Promise.all(ends.map(({ machine }) => machine.stop()));
  });

  it('strongSwan negotiates with every cipher, integrity algorithm and group', async () => {
    const pairs = CIPHERS.map((encryption_algorithm, n) => {
      const auth_algorithm = INTEGRITIES[n % INTEGRITIES.length];
      return pair(n, {
        ike: { encryption_algorithm, auth_algorithm, pfs: GROUPS[n] ?? 'group31' },
        ipsec: { encryption_algorithm, auth_algorithm: INTEGRITIES[n % 3] },
      });
    });

    const { left } = await connect(pairs);

    await untilUp(
      left,
      pairs.map(([tunnel]) => tunnel),
    );
  });

  it('strongSwan carries packets with IKEv1, over IPv6, between IPv6 subnets, and with any key and id', async () => {
    const [near, far] = [['fd00:1::/64'], ['fd00:2::/64']];
    const [a, b] = ['@a"=#\n}', '@#b, CN=b'];
    const pairs = [
      pair(0, { ike: { ike_version: 'v1' } }),
      pair(1, { ipv6: true }),
      pair(2, { local_cidrs: near, peer_cidrs: far }, { local_cidrs: far, peer_cidrs: near }),
      pair(3, { psk: '0x"#\n} é', local_id: a, peer_id: b }, { local_id: b, peer_id: a }),
      pair(4, { ike: { ike_version: 'v1', phase1_negotiation_mode: 'aggressive' } }),
    ];

    const { left } = await connect(pairs);

    await untilUp(
      left,
      pairs.map(([tunnel]) => tunnel),
    );
    for (const address of ['10.2.0.1', '10.2.1.1', 'fd00:2::1', '10.2.3.1', '10.2.4.1']) {
      await eventually(() => ends[0].machine.ping(address));
    }
  });

  it.each(['v1', 'v2'])('strongSwan tells why an IKE%s tunnel is down', async (ike_version) => {
    const ike = { ike_version };
    const cases = [
      [TunnelReason.authentication, pair(0, { ike }, { psk: 'another key' })],
      [TunnelReason.proposal, pair(1, { ike: { ...ike, pfs: 'group19' } }, { ike })],
      [TunnelReason.proposal, pair(2, { ike, ipv6: true }, { ipsec: { encryption_algorithm: 'aes-256' } })],
      [TunnelReason.selectors, pair(3, { ike }, { peer_cidrs: ['10.9.0.0/24'] })],
      [TunnelReason.unreachable, pair(4, { ike, peer_address: '198.51.100.3' }, { peer_address: '198.51.100.1' })],
    ];

    for (const [reason, both] of cases) {
      const { left } = await connect([both]);

      await untilReason(left, both[0], reason);
      expect((await left.daemon.states()).get(both[0].id).up).toBe(false);
    }
  });

  it.each([
    ['IKEv2', { ike: { ike_version: 'v2' } }],
    ['IKEv2 over IPv6', { ipv6: true }],
    ['IKEv1', { ike: { ike_version: 'v1' } }],
    ['aggressive IKEv1', { ike: { ike_version: 'v1', phase1_negotiation_mode: 'aggressive' } }],
  ])('Libreswan brings up an IKE SA with strongSwan: %s', async (_, attributes) => {
    const both = pair(0, { ...attributes, psk: 'a "key" with #\nand more' });

    const { left, right } = await connect([both], ['libreswan', 'strongswan']);

    expect([...left.refusals]).toEqual([]);
    await eventually(async () => {
      expect((await left.linesAbout(both[0])).join('\n')).toMatch(/established IKE SA|IKE SA established/);
      expect((await right.linesAbout(both[1])).join('\n')).toMatch(/IKE_SA \S+ established/);
    });
  });

  it('Libreswan tells why a tunnel is down or refused, and unloads only what has changed', async () => {
    const wrongKey = pair(0, {}, { psk: 'another key' });
    const wrongGroup = pair(1, { ipv6: true, ike: { pfs: 'group19' } }, { ike: {} });
    const silent = pair(2, { peer_address: '198.51.100.3' }, { peer_address: '198.51.100.1' });
    const lacking = pair(3, { ike: { pfs: 'group27' } });

    const { left } = await connect([wrongKey, wrongGroup, silent, lacking], ['libreswan', 'strongswan']);

    expect([...left.refusals]).toEqual([[lacking[0].id, expect.stringMatching(/Libreswan refuses it: .*dh27/)]]);
    await untilReason(left, wrongKey[0], TunnelReason.authentication);
    await untilReason(left, wrongGroup[0], TunnelReason.proposal);
    await untilReason(left, silent[0], TunnelReason.unreachable);

    await left.daemon.load([silent[0]]);

    expect([...(await left.daemon.states())]).toEqual([
      [silent[0].id, { up: false, complete: false, negotiating: true }],
    ]);
    expect((await left.linesAbout(silent[0])).filter((line) => /added|deleting/.test(line))).toHaveLength(1);
  });
});
