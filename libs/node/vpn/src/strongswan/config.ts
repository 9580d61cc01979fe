/** The pure part: what charon is told. */
import {
  cidrPairs,
  fingerprint,
  isAuthenticated,
  type Identity,
  type Peering,
  type Suite,
  type Tunnel,
} from '../tunnel.js';
import type { Message } from './message.js';

const GROUPS: Record<Suite['group'], string> = {
  group2: 'modp1024',
  group5: 'modp1536',
  group14: 'modp2048',
  group15: 'modp3072',
  group16: 'modp4096',
  group17: 'modp6144',
  group18: 'modp8192',
  group19: 'ecp256',
  group20: 'ecp384',
  group21: 'ecp521',
  group22: 'modp1024s160',
  group23: 'modp2048s224',
  group24: 'modp2048s256',
  group25: 'ecp192',
  group26: 'ecp224',
  group27: 'ecp224bp',
  group28: 'ecp256bp',
  group29: 'ecp384bp',
  group30: 'ecp512bp',
  group31: 'curve25519',
};

/** Those that are not installed are passed over. */
const PLUGINS = 'random nonce openssl aes sha1 sha2 hmac xcbc cmac ctr ccm gcm kdf gmp curve25519';

/** The retransmissions of a request add up to two minutes, which is the API's default for a dead peer. */
export function daemonSettings(inUserspace: boolean): string {
  return `charon {
  load = ${PLUGINS} ${inUserspace ? 'kernel-libipsec ' : ''}kernel-netlink socket-default vici
  install_routes = ${inUserspace ? 'yes' : 'no'}
  retransmit_timeout = 1
  retransmit_base = 1.5
  retransmit_limit = 10
  retransmit_tries = 15
  i_dont_care_about_security_and_use_aggressive_mode_psk = yes
  filelog {
    stderr {
      default = -1
      dmn = 1
      lib = 0
    }
  }
}
`;
}

/** One of charon's connections. A responder takes the first that fits a peer, so that one must have all the children. */
export interface Peer {
  readonly name: string;
  /** The arguments of `load-conn` and `load-shared`. */
  readonly connection: Message;
  readonly secret: Message;
  /** The names of each tunnel's children, by its id. */
  readonly children: ReadonlyMap<string, string[]>;
}

export function peersOf(tunnels: readonly Tunnel[], salt: Buffer): Peer[] {
  const groups = Map.groupBy(tunnels, ({ peering }) => JSON.stringify(peering));
  return [...groups.values()].flatMap((group) => (group[0] ? peerOf(group[0].peering, group, salt) : []));
}

function peerOf(peering: Peering, tunnels: readonly Tunnel[], salt: Buffer): Peer {
  const name = `peer-${fingerprint(salt, peering)}`;
  const children = tunnels.map((tunnel) => [tunnel.id, childrenOf(tunnel, salt)] as const);
  return {
    name,
    connection: {
      [name]: { ...ikeSettings(peering), children: Object.fromEntries(children.flatMap(([, all]) => all)) },
    },
    secret: { id: name, type: 'IKE', data: peering.key, owners: [peering.localId, peering.peerId].map(identity) },
    children: new Map(children.map(([id, all]) => [id, all.map(([child]) => child)])),
  };
}

function ikeSettings({ suite, dpd, ...peering }: Peering): Message {
  const integrity = `${isAuthenticated(suite) ? 'prf' : ''}${integrityOf(suite)}`;
  return {
    version: String(peering.version),
    aggressive: peering.aggressive ? 'yes' : 'no',
    local_addrs: [peering.localAddress],
    remote_addrs: [peering.peerAddress],
    proposals: [`${cipherOf(suite)}-${integrity}-${GROUPS[suite.group]}`],
    rekey_time: String(suite.seconds - marginOf(suite.seconds)),
    over_time: String(marginOf(suite.seconds)),
    dpd_delay: String(dpd?.interval ?? 0),
    dpd_timeout: String(dpd?.timeout ?? 0),
    keyingtries: '0',
    mobike: 'no',
    local: { auth: 'psk', id: identity(peering.localId) },
    remote: { auth: 'psk', id: identity(peering.peerId) },
  };
}

/** An SA of IKEv1 joins only one pair of CIDRs. */
function childrenOf(tunnel: Tunnel, salt: Buffer): [name: string, settings: Message][] {
  const selectors =
    tunnel.peering.version === 1
      ? cidrPairs(tunnel).map(([local, peer]) => ({ local_ts: [local], remote_ts: [peer] }))
      : [{ local_ts: [...tunnel.localCidrs], remote_ts: [...tunnel.peerCidrs] }];
  return selectors.map((selector) => {
    const settings = { ...childSettings(tunnel), ...selector };
    return [`${tunnel.id}_${fingerprint(salt, settings)}`, settings];
  });
}

function childSettings({ suite, protocol, mode, restarts }: Tunnel): Message {
  const algorithms = [
    protocol === 'esp' && cipherOf(suite),
    (protocol === 'ah' || !isAuthenticated(suite)) && integrityOf(suite),
    GROUPS[suite.group],
  ];
  return {
    [`${protocol}_proposals`]: [algorithms.filter(Boolean).join('-')],
    mode,
    life_time: String(suite.seconds),
    rekey_time: String(suite.seconds - marginOf(suite.seconds)),
    ...(suite.bytes && { life_bytes: String(suite.bytes), rekey_bytes: String(suite.bytes - marginOf(suite.bytes)) }),
    dpd_action: restarts ? 'restart' : 'clear',
  };
}

const marginOf = (lifetime: number) => Math.ceil(lifetime / 10);
const integrityOf = ({ integrity }: Suite) => integrity.replace('-', '');
const cipherOf = ({ cipher: { bits, mode, tagBytes } }: Suite) => `aes${bits}${mode === 'cbc' ? '' : mode}${tagBytes}`;

/** In hexadecimal, since charon would guess another type of id from an `=`, `@` or `#` in the text. */
function identity({ type, value }: Identity): string {
  return type === 'address' ? value : `fqdn:#${Buffer.from(value).toString('hex')}`;
}
