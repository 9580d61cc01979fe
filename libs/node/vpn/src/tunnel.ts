/** A connection as the daemons need it: checked, and without what does not affect a tunnel, such as names. */
import { createHmac } from 'node:crypto';
import type { HostedConnection } from '@deuteron/bus';
import { addressVersion, canonicalAddress, Cidr } from '@deuteron/ip';
import { isUuid } from '@deuteron/platform/ovsdb';

/** A connection that cannot work as it is. The message becomes the reason for its ERROR. */
export class Unsupported extends Error {}

export interface Identity {
  readonly type: 'address' | 'name';
  readonly value: string;
}

export interface Suite {
  readonly cipher: { readonly bits: string; readonly mode: 'cbc' | 'ctr' | 'ccm' | 'gcm'; readonly tagBytes: string };
  readonly integrity: HostedConnection['ikepolicy']['auth_algorithm'];
  readonly group: HostedConnection['ikepolicy']['pfs'];
  readonly seconds: number;
  readonly bytes?: number;
}

/** All that goes into the IKE SA. Connections that agree on it can share one. */
export interface Peering {
  readonly version: 1 | 2;
  readonly aggressive: boolean;
  readonly localAddress: string;
  readonly peerAddress: string;
  readonly localId: Identity;
  readonly peerId: Identity;
  readonly key: string;
  readonly suite: Suite;
  /** In seconds. Absent if dead peers are not looked for. */
  readonly dpd?: { readonly interval: number; readonly timeout: number };
}

export interface Tunnel {
  readonly id: string;
  readonly peering: Peering;
  readonly initiates: boolean;
  /** Whether the daemon itself tries again once the peer counts as dead. */
  readonly restarts: boolean;
  readonly protocol: 'esp' | 'ah';
  readonly mode: 'tunnel' | 'transport';
  readonly suite: Suite;
  readonly mtu: number;
  readonly localCidrs: readonly string[];
  readonly peerCidrs: readonly string[];
}

const DEFAULT_LIFETIME_S = 3600;

export function tunnelOf(connection: HostedConnection): Tunnel {
  const { id, ipsecpolicy, mtu } = connection;
  if (!isUuid(id)) throw new Unsupported('its id is not a UUID');
  const initiates = connection.initiator === 'bi-directional';
  return {
    id,
    peering: peeringOf(connection),
    initiates,
    restarts: initiates && connection.dpd_action !== 'clear',
    // Neither daemon nests ESP in AH, and ESP checks integrity too.
    protocol: ipsecpolicy.transform_protocol === 'ah' ? 'ah' : 'esp',
    mode: ipsecpolicy.encapsulation_mode === 'transport' ? 'transport' : 'tunnel',
    suite: suiteOf(ipsecpolicy),
    mtu,
    localCidrs: cidrsOf(connection.local_cidrs, 'local'),
    peerCidrs: cidrsOf(connection.peer_cidrs, 'peer'),
  };
}

function peeringOf(connection: HostedConnection): Peering {
  const { ikepolicy, peer_address, external_ip, local_id } = connection;
  const family = addressVersion(peer_address);
  if (!family) throw new Unsupported('its peer address is not an IP address');
  if (!external_ip || addressVersion(external_ip) !== family) {
    throw new Unsupported(`the VPN service has no IPv${family} address from which to reach the peer`);
  }
  if (!connection.psk) throw new Unsupported('its key is empty');
  const version = ikepolicy.ike_version === 'v1' ? 1 : 2;
  const dpd = { interval: connection.dpd_interval, timeout: connection.dpd_timeout };
  return {
    version,
    aggressive: version === 1 && ikepolicy.phase1_negotiation_mode === 'aggressive',
    localAddress: canonicalAddress(external_ip),
    peerAddress: canonicalAddress(peer_address),
    localId: identityOf(local_id, external_ip),
    peerId: identityOf(connection.peer_id, peer_address),
    key: connection.psk,
    suite: ikeSuiteOf(ikepolicy, version),
    dpd: connection.dpd_action === 'disabled' ? undefined : dpd,
  };
}

/** The server marks both ids with `@` if either is a name, so the mark does not tell which of them is one. */
function identityOf(sent: string | null, address: string): Identity {
  const value = sent?.replace(/^@/, '') || address;
  return addressVersion(value) ? { type: 'address', value: canonicalAddress(value) } : { type: 'name', value };
}

function ikeSuiteOf(policy: HostedConnection['ikepolicy'], version: 1 | 2): Suite {
  const suite = suiteOf(policy);
  if (version === 1 && isAuthenticated(suite)) throw lacksInV1(policy.encryption_algorithm);
  if (version === 1 && !suite.integrity.startsWith('sha')) throw lacksInV1(policy.auth_algorithm);
  return suite;
}

const lacksInV1 = (algorithm: string) => new Unsupported(`IKEv1 has no ${algorithm} for its IKE policy: use IKEv2`);

function suiteOf(policy: HostedConnection['ikepolicy' | 'ipsecpolicy']): Suite {
  const { encryption_algorithm, lifetime_units, lifetime_value } = policy;
  const [, bits, mode = 'cbc', tagBytes = ''] =
    /^aes-(\d+)(?:-(ctr|ccm|gcm)(?:-(\d+))?)?$/.exec(encryption_algorithm) ?? [];
  if (!bits) throw new Unsupported(`the cipher ${encryption_algorithm} is unknown`);
  return {
    cipher: { bits, mode: mode as Suite['cipher']['mode'], tagBytes },
    integrity: policy.auth_algorithm,
    group: policy.pfs,
    ...(lifetime_units === 'seconds'
      ? { seconds: lifetime_value }
      : { seconds: DEFAULT_LIFETIME_S, bytes: lifetime_value * 1024 }),
  };
}

function cidrsOf(texts: readonly string[], side: string): string[] {
  const cidrs = texts.map((text) => Cidr.tryParse(text));
  if (cidrs.length === 0 || cidrs.includes(undefined)) throw new Unsupported(`it has no valid ${side} CIDRs`);
  return [...new Set(cidrs.map(String))].sort();
}

/** Whether the cipher checks integrity by itself. */
export function isAuthenticated({ cipher }: Suite): boolean {
  return cipher.mode === 'ccm' || cipher.mode === 'gcm';
}

/** Each local CIDR with each of the peer's. */
export function cidrPairs({ localCidrs, peerCidrs }: Tunnel): [local: string, peer: string][] {
  return localCidrs.flatMap((local) => peerCidrs.map((peer): [string, string] => [local, peer]));
}

/**
 * Goes into the names that a daemon knows things by, so that its list of names tells what it has loaded, also to an
 * agent that has restarted. Names are logged, and the salt keeps them from revealing the key.
 */
export function fingerprint(salt: Buffer, settings: object): string {
  return createHmac('sha256', salt).update(JSON.stringify(settings)).digest('hex').slice(0, 12);
}

/** Converts each item, and keeps by id why it could not be. */
export function convertEach<T extends { id: string }, R>(items: readonly T[], convert: (item: T) => R) {
  const refusals = new Map<string, string>();
  const converted = items.flatMap((item) => {
    try {
      return [convert(item)];
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
      refusals.set(item.id, error.message);
      return [];
    }
  });
  return { converted, refusals };
}
