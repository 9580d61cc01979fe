import type { IkePolicyRow } from '@deuteron/model';
import { defineResource, int, object, oneOf, type Type, type View } from '@deuteron/platform/rest';
import { MUTABLE, orEmpty, vpnAttributes, vpnRules } from '../attributes.js';
import { IKEPolicyNotFound, IPsecPolicyNotFound } from '../errors.js';

const MODES = ['', '-ctr', '-ccm-8', '-ccm-12', '-ccm-16', '-gcm-8', '-gcm-12', '-gcm-16'] as const;
const CIPHERS = MODES.flatMap((mode) => ([128, 192, 256] as const).map((bits) => `aes-${bits}${mode}` as const));

const GROUPS: IkePolicyRow['pfs'][] = (
  [2, 5, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31] as const
).map((number) => `group${number}` as const);

const NUMBER_OR_TEXT = { oneOf: [{ type: 'integer' }, { type: 'string' }] };

/** Checked and kept as it was sent, because Neutron's reply to an update repeats a lifetime that is given as text. */
const seconds: Type<number | string> = {
  schema: NUMBER_OR_TEXT,
  parse(value) {
    const parsed = int(60).parse(value);
    return typeof value === 'string' ? String(parsed) : parsed;
  },
};

const policyAttributes = {
  ...vpnAttributes,
  auth_algorithm: {
    type: oneOf('sha256', 'sha384', 'sha512', 'aes-xcbc', 'aes-cmac'),
    create: { default: 'sha256' },
    ...MUTABLE,
  },
  encryption_algorithm: { type: oneOf(...CIPHERS), create: { default: 'aes-128' }, ...MUTABLE },
  pfs: { type: oneOf(...GROUPS), create: { default: 'group5' }, ...MUTABLE },
  lifetime: {
    type: orEmpty(object({}, { units: oneOf('seconds'), value: seconds })),
    view: object({ units: oneOf('seconds', 'kilobytes'), value: seconds }),
    create: { default: {} },
    update: true,
  },
} as const;

export const ikePolicies = defineResource({
  singular: 'ikepolicy',
  plural: 'ikepolicies',
  path: 'vpn/ikepolicies',
  extension: 'vpnaas',
  storedOnly: true,
  notFound: IKEPolicyNotFound,
  attributes: {
    ...policyAttributes,
    ike_version: { type: oneOf('v1', 'v2'), create: { default: 'v1' }, ...MUTABLE },
    phase1_negotiation_mode: { type: oneOf('main', 'aggressive'), create: { default: 'main' }, ...MUTABLE },
  },
  rules: vpnRules('ikepolicy'),
});

export const ipsecPolicies = defineResource({
  singular: 'ipsecpolicy',
  plural: 'ipsecpolicies',
  path: 'vpn/ipsecpolicies',
  extension: 'vpnaas',
  storedOnly: true,
  notFound: IPsecPolicyNotFound,
  attributes: {
    ...policyAttributes,
    transform_protocol: { type: oneOf('esp', 'ah', 'ah-esp'), create: { default: 'esp' }, ...MUTABLE },
    encapsulation_mode: { type: oneOf('tunnel', 'transport'), create: { default: 'tunnel' }, ...MUTABLE },
  },
  rules: vpnRules('ipsecpolicy'),
});

export type IkePolicy = View<typeof ikePolicies>;
export type IpsecPolicy = View<typeof ipsecPolicies>;
