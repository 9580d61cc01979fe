/** The pure part: ipsec.conf and ipsec.secrets. Their syntax has no quoting, so users' text is encoded or refused. */
import { versionOf } from '@deuteron/ip';
import { cidrPairs, fingerprint, isAuthenticated, Unsupported } from '../tunnel.js';
import type { Identity, Suite, Tunnel } from '../tunnel.js';

const INTEGRITY: Record<Suite['integrity'], string> = {
  sha256: 'sha2_256',
  sha384: 'sha2_384',
  sha512: 'sha2_512',
  'aes-xcbc': 'aes_xcbc',
  'aes-cmac': 'aes_cmac',
};
const TAG_LETTERS: Record<string, string> = { 8: 'a', 12: 'b', 16: 'c' };
const PLAIN_NAME = /^\w[\w.@+-]*$/;

/** What Libreswan is told of one tunnel. */
export interface Entry {
  readonly id: string;
  /** A `conn` for each pair of CIDRs: its settings, by its name. */
  readonly conns: ReadonlyMap<string, Record<string, string | number>>;
  readonly secret: string;
}

export function entryOf(tunnel: Tunnel, salt: Buffer, updownScript: string): Entry {
  const { localId, peerId, key } = tunnel.peering;
  const common = { ...ikeSettings(tunnel), ...childSettings(tunnel), leftupdown: `"${updownScript} --route yes"` };
  const conns = cidrPairs(tunnel).map(([leftsubnet, rightsubnet]) => {
    const settings = { ...common, clientaddrfamily: `ipv${versionOf(leftsubnet)}`, leftsubnet, rightsubnet };
    return [`${tunnel.id}_${fingerprint(salt, { settings, key })}`, settings] as const;
  });
  const secret = `${identity(localId)} ${identity(peerId)} : PSK 0s${Buffer.from(key).toString('base64')}\n`;
  return { id: tunnel.id, conns: new Map(conns), secret };
}

/** No `conn` has `auto`: the agent adds and initiates each by name. */
export function configFile(entries: readonly Entry[]): string {
  const section = (title: string, settings: Record<string, string | number>) =>
    `${title}\n${Object.entries(settings)
      .map(([name, value]) => `\t${name}=${value}\n`)
      .join('')}`;
  const conns = entries.flatMap(({ conns }) => [...conns].map(([name, settings]) => section(`conn ${name}`, settings)));
  return [section('config setup', { 'ikev1-policy': 'accept', 'dnssec-enable': 'no' }), ...conns].join('\n');
}

export function secretsFile(entries: readonly Entry[]): string {
  return entries.map(({ secret }) => secret).join('');
}

function ikeSettings({ peering, restarts }: Tunnel) {
  const { suite, dpd, version } = peering;
  return {
    ikev2: version === 2 ? 'yes' : 'no',
    ...(peering.aggressive && { aggressive: 'yes' }),
    authby: 'secret',
    hostaddrfamily: `ipv${versionOf(peering.peerAddress)}`,
    left: peering.localAddress,
    leftid: identity(peering.localId),
    right: peering.peerAddress,
    rightid: identity(peering.peerId),
    ike: `${cipherOf(suite)}-${INTEGRITY[suite.integrity]};${groupOf(suite)}`,
    ikelifetime: `${suite.seconds}s`,
    ...(dpd && { dpddelay: `${dpd.interval}s`, dpdaction: restarts ? 'restart' : 'clear' }),
    ...(dpd && version === 1 && { dpdtimeout: `${dpd.timeout}s` }),
  };
}

function childSettings({ suite, peering, protocol, mode, mtu }: Tunnel) {
  const algorithms = [
    protocol === 'esp' && cipherOf(suite),
    (protocol === 'ah' || !isAuthenticated(suite)) && INTEGRITY[suite.integrity],
  ];
  // The IKE SA's group is the default, and that is the only way in which IKEv1 gets an elliptic curve here.
  const group = suite.group === peering.suite.group ? '' : `;${groupOf(suite)}`;
  return {
    type: mode,
    phase2: protocol,
    phase2alg: `${algorithms.filter(Boolean).join('-')}${group}`,
    pfs: 'yes',
    salifetime: `${suite.seconds}s`,
    ...(suite.bytes && { 'ipsec-max-bytes': suite.bytes }),
    rekeymargin: `${Math.ceil(Math.min(suite.seconds, peering.suite.seconds) / 10)}s`,
    mtu,
  };
}

function cipherOf({ cipher: { bits, mode, tagBytes } }: Suite): string {
  if (mode === 'cbc') return `aes${bits}`;
  return mode === 'ctr' ? `aes_ctr${bits}` : `aes_${mode}_${TAG_LETTERS[tagBytes] ?? ''}${bits}`;
}

const groupOf = ({ group }: Suite) => group.replace('group', 'dh');

function identity({ type, value }: Identity): string {
  if (type === 'address') return value;
  if (PLAIN_NAME.test(value)) return `@${value}`;
  throw new Unsupported('Libreswan takes only letters, digits and _ . @ + - in a local id or peer id');
}
