import {
  addressBlock,
  ADMIN,
  cidr,
  either,
  hostRoute,
  ipAddress,
  ipVersion,
  MEMBER,
  nameAttribute,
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
} from '@deuteron/core/resources';
import {
  bool,
  defineResource,
  failingAs,
  int,
  list,
  name,
  nonEmpty,
  nullable,
  object,
  oneOf,
  uuid,
  type CreateBody,
  type Type,
  type UpdateBody,
  type View,
} from '@deuteron/platform/rest';
import { SubnetNotFound } from '../ipam/errors.js';

/** In place of a pool's id: the subnet's prefix is to come from an upstream router. */
export const PREFIX_DELEGATION = 'prefix_delegation';

const poolId: Type<string> = {
  schema: { type: 'string' },
  parse: (value) => (value === PREFIX_DELEGATION ? value : uuid().parse(value)),
};

const ipv6Mode = {
  type: nullable(oneOf('slaac', 'dhcpv6-stateful', 'dhcpv6-stateless')),
  create: { default: null },
  filter: true,
  sort: true,
} as const;

const OLD_NETWORK_OWNER = 'rule:admin_or_network_owner';
const PUBLIC = either('rule:shared', 'rule:external_network');
const READ = either(ADMIN, READER, PUBLIC, 'role:reader and rule:network_owner');
const CREATE = either(ADMIN, 'role:member and rule:network_owner');
const WRITE = either(CREATE, MEMBER);

export const subnets = defineResource({
  singular: 'subnet',
  plural: 'subnets',
  path: 'subnets',
  notFound: SubnetNotFound,
  attributes: {
    ...ownedAttributes,
    ...nameAttribute,
    ...standardAttributes,
    ...tagsAttribute,
    network_id: { type: uuid(), create: 'required', filter: true, sort: true },
    ip_version: { type: ipVersion(), create: 'required', filter: true, sort: true },
    cidr: { type: nullable(addressBlock()), view: cidr(), create: 'optional', filter: true, sort: true },
    subnetpool_id: { type: nullable(poolId), create: { default: null }, filter: true, sort: true },
    use_default_subnetpool: { type: bool(), create: 'optional', shown: 'never' },
    prefixlen: { type: int(), create: 'optional', shown: 'never' },
    gateway_ip: { type: nullable(ipAddress()), create: 'optional', update: true, filter: true, sort: true },
    allocation_pools: {
      type: list(object({ start: ipAddress(), end: ipAddress() }), { orNull: true }),
      create: 'optional',
      update: true,
    },
    dns_nameservers: { type: list(ipAddress(), { unique: true, orNull: true }), create: 'optional', update: true },
    host_routes: { type: list(hostRoute(), { unique: true, orNull: true }), create: 'optional', update: true },
    enable_dhcp: { type: bool(), create: { default: true }, update: true, filter: true, sort: true },
    ipv6_ra_mode: ipv6Mode,
    ipv6_address_mode: ipv6Mode,
    service_types: {
      type: list(failingAs('InvalidSubnetServiceType', nonEmpty(name())), { unique: true, orNull: true }),
      create: 'optional',
      update: true,
    },
    segment_id: {
      type: nullable(uuid()),
      create: 'optional',
      update: true,
      filter: true,
      sort: true,
      extension: 'segment',
    },
    dns_publish_fixed_ip: {
      type: bool(),
      create: 'optional',
      update: true,
      shown: 'sometimes',
      extension: 'subnet-dns-publish-fixed-ip',
    },
    shared: { type: bool(), filter: true, shown: 'never' },
    'router:external': { type: bool(), filter: true },
  },
  filters: taggedFilters,
  rules: {
    external_network: term('field:subnets:router:external=True'),
    get_subnet: replacing(either(OLD_OWNER, PUBLIC), either(READ, SERVICE)),
    'get_subnet:segment_id': ADMIN,
    create_subnet: replacing(OLD_NETWORK_OWNER, CREATE),
    update_subnet: replacing(OLD_NETWORK_OWNER, WRITE),
    delete_subnet: replacing(OLD_NETWORK_OWNER, WRITE),
    ...tagRules('subnet', 'subnets', { get: READ, create: WRITE, update: WRITE, delete: WRITE }),
  },
});

type SubnetBody = CreateBody<typeof subnets>;

export type Subnet = View<typeof subnets>;
export type NewSubnet = Pick<SubnetBody, 'project_id' | 'network_id' | 'ip_version'> & Partial<SubnetBody>;
export type SubnetPatch = UpdateBody<typeof subnets>;
export type AllocationPool = Subnet['allocation_pools'][number];
export type HostRoute = Subnet['host_routes'][number];
