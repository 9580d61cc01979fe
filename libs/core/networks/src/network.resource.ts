import {
  ADMIN,
  dnsDomain,
  either,
  MEMBER,
  nameAttribute,
  OLD_ANYONE,
  OLD_OWNER,
  ownedAttributes,
  READER,
  replacing,
  SERVICE,
  standardAttributes,
  taggedFilters,
  tagRules,
  tagsAttribute,
  term,
  zoneHints,
} from '@deuteron/core/resources';
import {
  bool,
  defineResource,
  int,
  list,
  nullable,
  object,
  text,
  uuid,
  type CreateBody,
  type UpdateBody,
  type View,
} from '@deuteron/platform/rest';
import { NetworkNotFound } from './errors.js';

const networkType = nullable(text(32));
const physicalNetwork = nullable(text(64));
const segmentationId = nullable(int(-(2 ** 31)));

const providerSegment = object(
  {},
  {
    'provider:network_type': networkType,
    'provider:physical_network': physicalNetwork,
    'provider:segmentation_id': segmentationId,
  },
);

/** A network with one segment shows these, and one with several shows `segments`. */
const provider = { create: 'optional', update: true, filter: true, policy: true, shown: 'sometimes' } as const;
/** Neutron's API tests require that a project can find its own networks by their provider attributes. */
const SEARCHABLE_BY_OWNER = { searchableByOwner: true } as const;

const ADMIN_OR_MEMBER = either(ADMIN, MEMBER);
const OTHERS_WHO_SEE = either('rule:shared', 'rule:external', 'rule:context_is_advsvc');
const PROVIDER_ATTRIBUTES = [
  'segments',
  'provider:network_type',
  'provider:physical_network',
  'provider:segmentation_id',
];

function forAdmins(action: string, attributes: readonly string[]): Record<string, string> {
  return Object.fromEntries(attributes.map((attribute) => [`${action}:${attribute}`, ADMIN]));
}

export const networks = defineResource({
  singular: 'network',
  plural: 'networks',
  path: 'networks',
  notFound: NetworkNotFound,
  attributes: {
    ...ownedAttributes,
    ...nameAttribute,
    ...standardAttributes,
    ...tagsAttribute,
    admin_state_up: { type: bool(), create: { default: true }, update: true, filter: true, sort: true },
    status: { type: text(), filter: true, sort: true },
    subnets: { type: list(uuid()) },
    shared: { type: bool(), create: { default: false }, update: true, filter: true, policy: true },
    'router:external': { type: bool(), create: { default: false }, update: true, filter: true, policy: true },
    is_default: {
      type: bool(),
      create: { default: false },
      update: true,
      filter: true,
      policy: true,
      shown: 'sometimes',
    },
    mtu: { type: int(), create: { default: 0 }, update: true, filter: true, sort: true, policy: true },
    'provider:network_type': { ...provider, type: { ...networkType, ...SEARCHABLE_BY_OWNER } },
    'provider:physical_network': { ...provider, type: { ...physicalNetwork, ...SEARCHABLE_BY_OWNER } },
    'provider:segmentation_id': { ...provider, type: { ...segmentationId, ...SEARCHABLE_BY_OWNER } },
    segments: {
      type: list(providerSegment, { max: 100 }),
      create: 'optional',
      update: true,
      policy: true,
      shown: 'sometimes',
    },
    vlan_transparent: {
      type: bool(),
      view: nullable(bool()),
      create: { default: false },
      filter: true,
      sort: true,
      extension: 'vlan-transparent',
    },
    qinq: {
      type: bool(),
      view: nullable(bool()),
      create: { default: false },
      filter: true,
      sort: true,
      extension: 'qinq',
    },
    /** Makes it the network on which its project's routers speak VRRP. */
    ha: { type: bool(), create: { default: false }, shown: 'never', extension: 'network_ha' },
    availability_zone_hints: { type: zoneHints(), create: { default: [] }, sort: true },
    availability_zones: { type: list(text()) },
    ipv4_address_scope: { type: nullable(uuid()) },
    ipv6_address_scope: { type: nullable(uuid()) },
    port_security_enabled: {
      type: bool(),
      create: { default: true },
      update: true,
      policy: true,
      extension: 'port-security',
    },
    pvlan: { type: bool(), create: { default: false }, update: true, filter: true, policy: true, extension: 'pvlan' },
    l2_adjacency: { type: bool(), extension: 'l2_adjacency' },
    qos_policy_id: {
      type: nullable(uuid()),
      create: { default: null },
      update: true,
      policy: true,
      extension: 'driver:qos',
    },
    dns_domain: { type: dnsDomain(), create: { default: '' }, update: true, extension: 'dns-integration' },
  },
  filters: taggedFilters,
  rules: {
    external: term('field:networks:router:external=True'),
    get_network: replacing(either(OLD_OWNER, OTHERS_WHO_SEE), either(ADMIN, READER, SERVICE, OTHERS_WHO_SEE)),
    ...forAdmins('get_network', PROVIDER_ATTRIBUTES),
    'get_network:pvlan': either(ADMIN, READER),
    create_network: replacing(OLD_ANYONE, ADMIN_OR_MEMBER),
    'create_network:port_security_enabled': replacing(OLD_ANYONE, ADMIN_OR_MEMBER),
    'create_network:pvlan': ADMIN_OR_MEMBER,
    ...forAdmins('create_network', ['shared', 'router:external', 'is_default', ...PROVIDER_ATTRIBUTES]),
    update_network: replacing(OLD_OWNER, ADMIN_OR_MEMBER),
    'update_network:port_security_enabled': replacing(OLD_OWNER, ADMIN_OR_MEMBER),
    'update_network:pvlan': ADMIN_OR_MEMBER,
    ...forAdmins('update_network', ['shared', 'router:external', 'is_default', ...PROVIDER_ATTRIBUTES]),
    delete_network: replacing(OLD_OWNER, ADMIN_OR_MEMBER),
    ...tagRules('network', 'networks', {
      get: either(ADMIN, READER, OTHERS_WHO_SEE),
      create: ADMIN_OR_MEMBER,
      update: ADMIN_OR_MEMBER,
      delete: ADMIN_OR_MEMBER,
    }),
  },
});

export type Network = View<typeof networks>;
export type NetworkPatch = UpdateBody<typeof networks>;

/** What is left out takes the API's default. */
export type NewNetwork = Partial<CreateBody<typeof networks>> & { project_id: string };
