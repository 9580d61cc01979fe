import { bool, defineResource, nullable, text, uuid, type View } from '@deuteron/platform/rest';
import { LISTED, MUTABLE, vpnAttributes, vpnRules } from '../attributes.js';
import { VpnServiceNotFound } from '../errors.js';

export const vpnServices = defineResource({
  singular: 'vpnservice',
  plural: 'vpnservices',
  path: 'vpn/vpnservices',
  extension: 'vpnaas',
  deleteRevokesAccess: true,
  notFound: VpnServiceNotFound,
  attributes: {
    ...vpnAttributes,
    router_id: { type: uuid(), create: 'required', ...LISTED },
    subnet_id: { type: nullable(uuid()), create: { default: null }, ...LISTED },
    flavor_id: { type: nullable(uuid()), create: { default: null }, extension: 'vpn-flavors', ...LISTED },
    admin_state_up: { type: bool(), create: { default: true }, ...MUTABLE },
    status: { type: text(), ...LISTED },
    external_v4_ip: { type: nullable(text()), ...LISTED },
    external_v6_ip: { type: nullable(text()), ...LISTED },
  },
  rules: vpnRules('vpnservice'),
});

export type VpnService = View<typeof vpnServices>;
