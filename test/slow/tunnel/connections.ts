import { randomUUID } from 'node:crypto';
import { dirname, join } from 'node:path';
import { ROOT } from '../../../tools/cloud/workspace.ts';

export const LIBRESWAN = join(ROOT, '.state/packages/libreswan/usr/libexec/ipsec');

/** pluto looks for its helpers where Debian installs them. The mount shows on that machine alone. */
export const installLibreswan = (machine) => machine.run('mount', '--bind', dirname(LIBRESWAN), '/usr/libexec');

// All that the API accepts.
export const INTEGRITIES = ['sha256', 'sha384', 'sha512', 'aes-xcbc', 'aes-cmac'];
export const CIPHERS = ['', '-ctr', '-ccm-8', '-ccm-12', '-ccm-16', '-gcm-8', '-gcm-12', '-gcm-16'].flatMap((mode) =>
  [128, 192, 256].map((bits) => `aes-${bits}${mode}`),
);
export const GROUPS = [2, 5, ...Array.from({ length: 18 }, (_, index) => 14 + index)].map((number) => `group${number}`);
export const DPD_ACTIONS = ['hold', 'clear', 'restart', 'disabled', 'restart-by-peer'];

const POLICY = {
  auth_algorithm: 'sha256',
  encryption_algorithm: 'aes-128',
  pfs: 'group14',
  lifetime_units: 'seconds',
  lifetime_value: 3600,
};

/** A connection as the server sends it to an agent. */
export function hostedConnection({ ike = {}, ipsec = {}, ...attributes } = {}) {
  return {
    id: randomUUID(),
    external_ip: '198.51.100.1',
    peer_address: '198.51.100.2',
    local_id: '',
    peer_id: '198.51.100.2',
    psk: 'a long enough key',
    mtu: 1500,
    initiator: 'bi-directional',
    dpd_action: 'hold',
    dpd_interval: 30,
    dpd_timeout: 120,
    local_cidrs: ['10.1.0.0/24'],
    peer_cidrs: ['10.2.0.0/24'],
    ikepolicy: { ...POLICY, ike_version: 'v2', phase1_negotiation_mode: 'main', ...ike },
    ipsecpolicy: { ...POLICY, transform_protocol: 'esp', encapsulation_mode: 'tunnel', ...ipsec },
    ...attributes,
  };
}
