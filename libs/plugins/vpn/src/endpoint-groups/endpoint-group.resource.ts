import { defineResource, list, oneOf, text, type Type, type View } from '@deuteron/platform/rest';
import { LISTED, orSingle, vpnAttributes, vpnRules } from '../attributes.js';
import { EndpointGroupNotFound } from '../errors.js';

/** A VLAN may be given as a number. */
const endpoint: Type<string> = {
  ...text(),
  parse: (value) => text().parse(typeof value === 'number' ? String(value) : value),
};

export const endpointGroups = defineResource({
  singular: 'endpoint_group',
  plural: 'endpoint_groups',
  path: 'vpn/endpoint-groups',
  extension: 'vpn-endpoint-groups',
  storedOnly: true,
  notFound: EndpointGroupNotFound,
  attributes: {
    ...vpnAttributes,
    type: { type: oneOf('subnet', 'cidr', 'vlan', 'network', 'router'), create: 'required', ...LISTED },
    endpoints: { type: orSingle(list(endpoint)), view: list(text()), create: { default: [] } },
  },
  rules: vpnRules('endpoint_group'),
});

export type EndpointGroup = View<typeof endpointGroups>;
