import { join } from 'node:path';
import { freshFolder, run } from '@deuteron/testing';
import * as fc from 'fast-check';
import { configFile, entryOf, secretsFile } from '../../../libs/node/vpn/src/libreswan/config.ts';
import { peersOf } from '../../../libs/node/vpn/src/strongswan/config.ts';
import { encode, Reader } from '../../../libs/node/vpn/src/strongswan/message.ts';
import { convertEach, tunnelOf, Unsupported } from '../../../libs/node/vpn/src/tunnel.ts';
import {
  CIPHERS,
  DPD_ACTIONS,
  GROUPS,
  hostedConnection,
  INTEGRITIES,
  LIBRESWAN,
} from '../../slow/tunnel/connections.ts';

const SALT = Buffer.from('salt');
const SEED = { seed: 5, numRuns: 300 };
const tunnel = (attributes?: object) => tunnelOf(hostedConnection(attributes));
const entry = (attributes?: object) => entryOf(tunnel(attributes), SALT, '/bin/true');
const settingsOf = (attributes?: object) => [...entry(attributes).conns.values()][0];

const SYNTAX = ['"', "'", '\n', '\r', '#', '{', '}', '=', ' ', '\t', '\\', ':', '%any', '@', '\nconn x\n', 'include *'];
const awkwardText = fc.string({
  minLength: 1,
  unit: fc.oneof(fc.constantFrom(...SYNTAX), fc.string({ unit: 'grapheme', minLength: 1, maxLength: 2 })),
});

describe('a connection', () => {
  it('takes the type of each id from the id, whatever mark the server has put on it', () => {
    const { peering } = tunnel({ local_id: '@left.example', peer_id: '@198.51.100.2' });

    expect(peering.localId).toEqual({ type: 'name', value: 'left.example' });
    expect(peering.peerId).toEqual({ type: 'address', value: '198.51.100.2' });
  });

  it.each([
    [{ peer_address: '2001:db8::2', external_ip: null }, 'no IPv6 address'],
    [{ peer_address: '198.51.100.2\nauto=start' }, 'not an IP address'],
    [{ peer_cidrs: ['10.2.0.0/24 x'] }, 'no valid peer CIDRs'],
    [{ ike: { ike_version: 'v1', encryption_algorithm: 'aes-128-gcm-16' } }, 'IKEv1 has no aes-128-gcm-16'],
    [{ ike: { ike_version: 'v1', auth_algorithm: 'aes-xcbc' } }, 'IKEv1 has no aes-xcbc'],
  ])('is refused, and alone, if it has %j', (attributes, reason) => {
    const [good, bad] = [hostedConnection(), hostedConnection(attributes)];

    const { converted, refusals } = convertEach([bad, good], tunnelOf);

    expect(converted.map(({ id }) => id)).toEqual([good.id]);
    expect([...refusals]).toEqual([[bad.id, expect.stringContaining(reason)]]);
  });
});

describe('what strongSwan is told', () => {
  const childrenOf = ({ name, connection }) => Object.values(connection[name].children);

  it('has the policies, lifetimes and dead peer detection', () => {
    const ike = {
      encryption_algorithm: 'aes-256-gcm-16',
      auth_algorithm: 'sha384',
      pfs: 'group20',
      lifetime_value: 7200,
    };
    const ipsec = {
      transform_protocol: 'ah',
      encapsulation_mode: 'transport',
      lifetime_units: 'kilobytes',
      lifetime_value: 1000,
    };
    const [peer] = peersOf([tunnel({ ike, ipsec, dpd_action: 'clear', dpd_interval: 7 })], SALT);

    expect(peer.connection[peer.name]).toMatchObject({
      proposals: ['aes256gcm16-prfsha384-ecp384'],
      rekey_time: '6480',
      over_time: '720',
      dpd_delay: '7',
    });
    expect(childrenOf(peer)).toMatchObject([
      { ah_proposals: ['sha256-modp2048'], mode: 'transport', life_bytes: '1024000', dpd_action: 'clear' },
    ]);
  });

  it('has a child for each pair of CIDRs with IKEv1, and one for all with IKEv2', () => {
    const cidrs = { local_cidrs: ['10.1.0.0/24', '10.1.1.0/24'], peer_cidrs: ['10.2.0.0/24', '10.2.1.0/24'] };
    const [v1, v2] = peersOf([tunnel({ ...cidrs, ike: { ike_version: 'v1' } }), tunnel(cidrs)], SALT);

    expect(childrenOf(v1)).toHaveLength(4);
    expect(childrenOf(v2)).toMatchObject([{ local_ts: cidrs.local_cidrs, remote_ts: cidrs.peer_cidrs }]);
  });

  it('renames only what a change affects', () => {
    const connection = hostedConnection();
    const namesWith = (changes: object) => {
      const [peer] = peersOf([tunnelOf({ ...connection, ...changes })], SALT);
      return { peer: peer.name, child: peer.children.get(connection.id)[0] };
    };
    const before = namesWith({});

    expect(namesWith({ name: 'renamed', status: 'ACTIVE' })).toEqual(before);
    expect(namesWith({ psk: 'another key' }).peer).not.toBe(before.peer);
    expect(namesWith({ peer_cidrs: ['10.3.0.0/24'] }).peer).toBe(before.peer);
    expect(namesWith({ peer_cidrs: ['10.3.0.0/24'] }).child).not.toBe(before.child);
  });

  it('carries any key and id as they are, and the key nowhere else', async () => {
    const overTheWire = (message) => new Reader(encode(message)).message();
    const property = fc.property(awkwardText, awkwardText, (psk, name) => {
      const [peer] = peersOf([tunnel({ psk: `key ${psk}`, peer_id: `@x${name}`, name })], SALT);
      const { remote } = overTheWire(peer.connection)[peer.name];

      expect(overTheWire(peer.secret).data).toBe(`key ${psk}`);
      expect(Buffer.from(/^fqdn:#([\da-f]+)$/.exec(remote.id)[1], 'hex').toString()).toBe(`x${name}`);
      expect(encode(peer.connection).includes(`key ${psk}`)).toBe(false);
    });
    await fc.assert(property, SEED);
  });
});

describe('what Libreswan is told', () => {
  const withoutNames = (text: string) => text.replaceAll(/^conn .*/gm, 'conn');

  it('is the same whatever the key or the name, but for one encoded word', async () => {
    const property = fc.property(awkwardText, awkwardText, (psk, name) => {
      const awkward = entry({ psk, name, description: name });
      const [, encoded] = /^198\.51\.100\.1 198\.51\.100\.2 : PSK 0s([\w+/=]+)\n$/.exec(secretsFile([awkward]));

      expect(Buffer.from(encoded, 'base64').toString()).toBe(psk);
      expect(withoutNames(configFile([awkward]))).toBe(withoutNames(configFile([entry()])));
    });
    await fc.assert(property, SEED);
  });

  it('has no id that its syntax would read as more than a name', async () => {
    const syntax = fc.constantFrom(...SYNTAX.filter((text) => text !== '@'));
    const property = fc.property(fc.string(), syntax, fc.constantFrom('local_id', 'peer_id'), (text, mark, id) => {
      expect(() => entry({ [id]: `@x${text}${mark}` })).toThrow(Unsupported);
    });
    await fc.assert(property, SEED);
    expect(settingsOf({ peer_id: '@vpn@example.org' }).rightid).toBe('@vpn@example.org');
  });

  it('passes addconn in every mode', async () => {
    const variants = [
      ...['esp', 'ah', 'ah-esp'].map((transform_protocol) => ({ ipsec: { transform_protocol } })),
      ...DPD_ACTIONS.map((dpd_action) => ({ dpd_action })),
      { ike: { phase1_negotiation_mode: 'aggressive' } },
      { ipsec: { encapsulation_mode: 'transport' } },
      { ipsec: { lifetime_units: 'kilobytes', lifetime_value: 100_000 } },
      { initiator: 'response-only', local_id: '@left.example', peer_id: '@vpn@example.org' },
      { external_ip: '2001:db8::1', peer_address: '2001:db8::2', peer_id: '2001:db8::2' },
      { local_cidrs: ['fd00:1::/64', 'fd00:2::/64'], peer_cidrs: ['fd00:3::/64'] },
    ];
    const entries = ['v1', 'v2'].flatMap((ike_version) =>
      variants.map((variant) => entry({ ...variant, ike: { ...variant.ike, ike_version } })),
    );
    const { path } = await freshFolder({ good: configFile(entries), bad: `${configFile(entries)}\tunknown=1\n` });
    const check = (name: string) => run(join(LIBRESWAN, 'addconn'), ['--config', join(path, name), '--checkconfig']);

    await check('good');
    await expect(check('bad')).rejects.toThrow('unknown');
  });

  // Debian's Libreswan is built without these.
  const ABSENT_GROUPS = [2, 22, 23, 24, 25, 26, 27, 28, 29, 30].map((number) => `group${number}`);
  const CURVES = ['group19', 'group20', 'group21', 'group31'];

  it.each([
    ['v2', 'ike', [...CIPHERS.filter((name) => name.includes('ccm')), 'aes-cmac', ...ABSENT_GROUPS]],
    ['v2', 'esp', ABSENT_GROUPS],
    ['v2', 'ah', ABSENT_GROUPS],
    ['v1', 'ike', [...CIPHERS.filter((name) => /ccm|gcm/.test(name)), 'aes-xcbc', 'aes-cmac', ...ABSENT_GROUPS]],
    ['v1', 'esp', [...ABSENT_GROUPS, ...CURVES]],
    ['v1', 'ah', [...ABSENT_GROUPS, ...CURVES]],
  ])('passes algparse for IKE%s with every %s algorithm that Libreswan has', async (ike_version, use, lacking) => {
    const proposalWith = (policy: object) =>
      use === 'ike'
        ? settingsOf({ ike: { ike_version, ...policy } }).ike
        : settingsOf({ ike: { ike_version }, ipsec: { transform_protocol: use, ...policy } }).phase2alg;
    const choices = { encryption_algorithm: CIPHERS, auth_algorithm: INTEGRITIES, pfs: GROUPS };
    const parse = (...policies: object[]) =>
      run(join(LIBRESWAN, 'algparse'), [
        `-${ike_version}`,
        '-pfs',
        ...policies.map((policy) => `${use}=${proposalWith(policy)}`),
      ]);
    const policies = Object.entries(choices).flatMap(([key, names]) => names.map((name) => ({ [key]: name })));
    const isLacking = (policy: object) => lacking.includes(Object.values(policy)[0]);

    await parse(...policies.filter((policy) => !isLacking(policy)));
    for (const policy of policies.filter(isLacking)) await expect(async () => parse(policy)).rejects.toThrow();
  });
});
