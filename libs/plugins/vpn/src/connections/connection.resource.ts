import { cidr } from '@deuteron/core/resources';
import { addressVersion, canonicalAddress } from '@deuteron/ip';
import {
  bool,
  defineResource,
  int,
  Invalid,
  list,
  nullable,
  object,
  oneOf,
  refine,
  text,
  uuid,
  type View,
} from '@deuteron/platform/rest';
import { LISTED, MUTABLE, orEmpty, orSingle, vpnAttributes, vpnRules } from '../attributes.js';
import { SiteConnectionNotFound } from '../errors.js';

const LONGEST_PEER_CIDR = 32;

/** Upstream's agent writes an identity into its daemon's configuration as it is. */
const identity = refine(text(), (value) => {
  if (/\p{Cc}/u.test(value)) throw new Invalid('must not hold a line break or another control character');
  return value;
});

const peerCidr = refine(cidr(), (value) => {
  if (value.length > LONGEST_PEER_CIDR)
    throw new Invalid(`is longer than ${LONGEST_PEER_CIDR} characters, which only an endpoint group can hold`);
  return value;
});

const dpd = {
  action: oneOf('hold', 'clear', 'restart', 'disabled', 'restart-by-peer'),
  interval: int(),
  timeout: int(),
};

const group = { type: nullable(uuid()), create: { default: null }, ...MUTABLE } as const;
const fixedReference = { type: uuid(), create: 'required', ...LISTED } as const;

/** An address, or a host name that is resolved before it is stored. */
const peerAddress = refine(text(), (peer) => (addressVersion(peer) === undefined ? peer : canonicalAddress(peer)));

export const siteConnections = defineResource({
  singular: 'ipsec_site_connection',
  plural: 'ipsec_site_connections',
  path: 'vpn/ipsec-site-connections',
  extension: 'vpnaas',
  deleteRevokesAccess: true,
  notFound: SiteConnectionNotFound,
  attributes: {
    ...vpnAttributes,
    vpnservice_id: fixedReference,
    ikepolicy_id: fixedReference,
    ipsecpolicy_id: fixedReference,
    local_ep_group_id: group,
    peer_ep_group_id: group,
    peer_cidrs: {
      type: orSingle(list(peerCidr, { unique: true })),
      view: list(text()),
      create: { default: [] },
      update: true,
    },
    peer_address: { type: peerAddress, create: 'required', ...MUTABLE },
    peer_id: { type: identity, create: 'required', ...MUTABLE },
    local_id: { type: identity, view: nullable(text()), create: { default: '' }, ...MUTABLE },
    psk: { type: text(), create: 'required', secret: true, ...MUTABLE },
    mtu: { type: int(), create: { default: 1500 }, ...MUTABLE },
    initiator: { type: oneOf('bi-directional', 'response-only'), create: { default: 'bi-directional' }, ...MUTABLE },
    dpd: { type: orEmpty(object({}, dpd)), view: object(dpd), create: { default: {} }, update: true },
    admin_state_up: { type: bool(), create: { default: true }, ...MUTABLE },
    status: { type: text(), ...LISTED },
    route_mode: { type: text(), ...LISTED },
    auth_mode: { type: text(), ...LISTED },
  },
  rules: vpnRules('ipsec_site_connection'),
});

export type SiteConnection = View<typeof siteConnections>;
