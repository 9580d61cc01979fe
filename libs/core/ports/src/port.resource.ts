import {
  dnsDomain,
  dnsName,
  macAddress,
  nameAttribute,
  ownedAttributes,
  standardAttributes,
  taggedFilters,
  tagList,
} from '@deuteron/core/resources';
import { PVLAN_TYPES } from '@deuteron/model';
import {
  bool,
  defineResource,
  int,
  jsonObject,
  list,
  nullable,
  object,
  oneOf,
  text,
  uuid,
  type CreateBody,
  type UpdateBody,
  type View,
} from '@deuteron/platform/rest';
import { PortNotFound } from './errors.js';
import {
  addressPairs,
  bindingHost,
  bindingProfile,
  dhcpOptions,
  fixedIps,
  portHints,
  pvlanCommunity,
  vnicType,
} from './port-types.js';
import { PORT_RULES } from './port.rules.js';

const subport = object({ port_id: uuid(), mac_address: text(), segmentation_type: text(), segmentation_id: int() });

const pvlan = { create: { default: null }, update: true, filter: true, policy: true, extension: 'pvlan' } as const;

export const ports = defineResource({
  singular: 'port',
  plural: 'ports',
  path: 'ports',
  notFound: PortNotFound,
  attributes: {
    ...ownedAttributes,
    ...nameAttribute,
    ...standardAttributes,
    tags: { type: tagList, create: { default: [] } },
    network_id: { type: uuid(), create: 'required', filter: true, sort: true },
    admin_state_up: { type: bool(), create: { default: true }, update: true, filter: true, sort: true },
    status: { type: text(), filter: true, sort: true },
    /** Null asks for a generated one. */
    mac_address: {
      type: nullable(macAddress()),
      view: text(),
      create: 'optional',
      update: true,
      filter: true,
      sort: true,
      policy: true,
    },
    fixed_ips: {
      type: fixedIps,
      view: list(object({ subnet_id: uuid(), ip_address: text() })),
      create: 'optional',
      update: true,
      filter: true,
      policy: true,
    },
    ip_allocation: { type: nullable(text()), filter: true, sort: true, extension: 'ip_allocation' },
    device_id: { type: text(), create: { default: '' }, update: true, filter: true, sort: true, policy: true },
    device_owner: { type: text(), create: { default: '' }, update: true, filter: true, sort: true, policy: true },
    security_groups: {
      extension: 'security-group',
      type: list(uuid(), { unique: true, orNull: true }),
      create: 'optional',
      update: true,
      filter: true,
    },
    port_security_enabled: { type: bool(), create: 'optional', update: true, policy: true, extension: 'port-security' },
    allowed_address_pairs: {
      extension: 'allowed-address-pairs',
      type: addressPairs,
      view: list(object({ ip_address: text(), mac_address: text() })),
      create: 'optional',
      update: true,
      policy: true,
    },
    extra_dhcp_opts: {
      type: dhcpOptions,
      view: list(object({ opt_name: text(), opt_value: text(), ip_version: int() })),
      create: { default: [] },
      update: true,
    },
    'binding:host_id': { type: bindingHost, create: 'optional', update: true, filter: true, sort: true, policy: true },
    'binding:vnic_type': { type: vnicType, view: text(), create: { default: 'normal' }, update: true, policy: true },
    'binding:profile': { type: bindingProfile, create: 'optional', update: true, policy: true },
    'binding:vif_type': { type: text() },
    'binding:vif_details': { type: jsonObject() },
    numa_affinity_policy: {
      type: nullable(oneOf('required', 'preferred', 'legacy', 'socket')),
      create: { default: null },
      update: true,
      extension: 'port-numa-affinity-policy',
    },
    device_profile: { type: nullable(text()), create: { default: null }, extension: 'port-device-profile' },
    hardware_offload_type: {
      type: oneOf('switchdev'),
      view: nullable(text()),
      create: 'optional',
      policy: true,
      extension: 'port-hardware-offload-type',
    },
    trusted: {
      type: bool(),
      view: nullable(bool()),
      create: 'optional',
      update: true,
      policy: true,
      extension: 'port-trusted-vif',
    },
    hints: {
      type: portHints,
      view: nullable(jsonObject()),
      create: 'optional',
      update: true,
      policy: true,
      extension: 'port-hints',
    },
    data_plane_status: {
      type: nullable(oneOf('ACTIVE', 'DOWN')),
      view: nullable(text()),
      update: true,
      policy: true,
      extension: 'data-plane-status',
    },
    propagate_uplink_status: {
      type: bool(),
      create: { default: true },
      update: true,
      extension: 'uplink-status-propagation',
    },
    pvlan_type: { ...pvlan, type: nullable(oneOf(...PVLAN_TYPES)) },
    pvlan_community: { ...pvlan, type: nullable(pvlanCommunity) },
    qos_policy_id: {
      type: nullable(uuid()),
      create: { default: null },
      update: true,
      policy: true,
      extension: 'driver:qos',
    },
    qos_network_policy_id: { type: nullable(uuid()), extension: 'driver:qos' },
    resource_request: { type: nullable(jsonObject()), extension: 'port-resource-request' },
    dns_name: { type: dnsName(), create: { default: '' }, update: true, extension: 'dns-integration' },
    dns_domain: { type: dnsDomain(), create: { default: '' }, update: true, extension: 'dns-domain-ports' },
    dns_assignment: {
      type: list(object({ ip_address: text(), hostname: text(), fqdn: text() })),
      extension: 'dns-integration',
    },
    trunk_details: {
      type: object({ trunk_id: uuid(), sub_ports: list(subport) }),
      shown: 'sometimes',
      extension: 'trunk-details',
    },
  },
  filters: taggedFilters,
  lookedUpBy: ['device_id'],
  rules: PORT_RULES,
});

export type Port = View<typeof ports>;
export type PortPatch = UpdateBody<typeof ports>;

/** What is left out takes the API's default. The server's own ports may also bring their id and status. */
export type NewPort = Partial<CreateBody<typeof ports>> & {
  network_id: string;
  project_id: string;
  id?: string;
  status?: string;
};
