import {
  ADMIN,
  cidr,
  either,
  ipVersion,
  MEMBER,
  nameAttribute,
  OLD_ANYONE,
  OLD_OWNER,
  ownedAttributes,
  READER,
  replacing,
  standardAttributes,
  taggedFilters,
  tagRules,
  tagsAttribute,
  term,
} from '@deuteron/core/resources';
import {
  bool,
  defineResource,
  int,
  list,
  name,
  nonEmpty,
  nullable,
  text,
  uuid,
  type View,
} from '@deuteron/platform/rest';
import { SubnetPoolNotFound } from './errors.js';

const SHARED_POOL = 'rule:shared_subnetpools';
const READ = either(ADMIN, READER, SHARED_POOL);
const WRITE = either(ADMIN, MEMBER);

/** Neutron's replies hold these numbers as text. */
const prefixLength = { type: int(), view: text(), create: 'optional', update: true, filter: true, sort: true } as const;

export const subnetPools = defineResource({
  singular: 'subnetpool',
  plural: 'subnetpools',
  path: 'subnetpools',
  storedOnly: true,
  notFound: SubnetPoolNotFound,
  attributes: {
    ...ownedAttributes,
    ...standardAttributes,
    ...tagsAttribute,
    name: { ...nameAttribute.name, type: nonEmpty(name()), create: 'required' },
    prefixes: { type: list(cidr(), { unique: true }), create: 'required', update: true },
    ip_version: { type: ipVersion(), filter: true, sort: true },
    default_prefixlen: prefixLength,
    min_prefixlen: prefixLength,
    max_prefixlen: prefixLength,
    default_quota: { type: int(), view: nullable(int()), create: 'optional', update: true, filter: true, sort: true },
    is_default: { type: bool(), create: { default: false }, update: true, filter: true, sort: true, policy: true },
    shared: { type: bool(), create: { default: false }, filter: true, sort: true, policy: true },
    address_scope_id: { type: nullable(uuid()), create: { default: null }, update: true, filter: true, sort: true },
  },
  filters: taggedFilters,
  rules: {
    shared_subnetpools: term('field:subnetpools:shared=True'),
    get_subnetpool: replacing(either(OLD_OWNER, SHARED_POOL), READ),
    create_subnetpool: replacing(OLD_ANYONE, WRITE),
    'create_subnetpool:shared': ADMIN,
    'create_subnetpool:is_default': ADMIN,
    update_subnetpool: replacing(OLD_OWNER, WRITE),
    'update_subnetpool:is_default': ADMIN,
    delete_subnetpool: replacing(OLD_OWNER, WRITE),
    add_prefixes: replacing(OLD_OWNER, WRITE),
    remove_prefixes: replacing(OLD_OWNER, WRITE),
    onboard_network_subnets: replacing(OLD_OWNER, WRITE),
    ...tagRules('subnetpool', 'subnetpools', { get: READ, create: WRITE, update: WRITE, delete: WRITE }),
  },
});

export type SubnetPool = View<typeof subnetPools>;
