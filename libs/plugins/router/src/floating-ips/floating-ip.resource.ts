import {
  ADMIN,
  dnsDomain,
  either,
  ipAddress,
  MANAGER,
  MEMBER,
  OLD_ANYONE,
  OLD_OWNER,
  ownedAttributes,
  READER,
  relativeDnsName,
  replacing,
  standardAttributes,
  taggedFilters,
  tagRules,
  tagsAttribute,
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
import { FloatingIPNotFound } from '../errors.js';

const portDetails = object({
  name: nullable(text()),
  network_id: uuid(),
  mac_address: text(),
  admin_state_up: bool(),
  status: text(),
  device_id: text(),
  device_owner: text(),
});

/** A range shows no port numbers here. */
const forwarding = object(
  { id: uuid(), protocol: text(), internal_port_id: uuid(), internal_ip_address: text() },
  { internal_port: int(), external_port: int() },
);

const OWNER = either(ADMIN, MEMBER);
const target = { create: { default: null }, update: true, filter: true, sort: true } as const;

export const floatingIps = defineResource({
  singular: 'floatingip',
  plural: 'floatingips',
  path: 'floatingips',
  extension: 'router',
  deleteRevokesAccess: true,
  notFound: FloatingIPNotFound,
  attributes: {
    ...ownedAttributes,
    ...standardAttributes,
    ...tagsAttribute,
    floating_network_id: { type: uuid(), create: 'required', filter: true, sort: true },
    floating_ip_address: {
      type: nullable(ipAddress()),
      view: text(),
      create: { default: null },
      filter: true,
      sort: true,
      policy: true,
    },
    subnet_id: { type: nullable(uuid()), create: { default: null }, shown: 'never' },
    port_id: { ...target, type: nullable(uuid()) },
    fixed_ip_address: { ...target, type: nullable(ipAddress()) },
    router_id: { ...target, type: nullable(uuid()), policy: true },
    status: { type: nullable(text()), filter: true, sort: true },
    port_details: { type: nullable(portDetails) },
    port_forwardings: { type: list(forwarding), extension: 'expose-port-forwarding-in-fip' },
    qos_policy_id: {
      type: nullable(uuid()),
      create: { default: null },
      update: true,
      policy: true,
      extension: 'qos-fip',
    },
    dns_name: { type: relativeDnsName(), create: { default: '' }, extension: 'dns-integration' },
    dns_domain: { type: dnsDomain(), create: { default: '' }, extension: 'dns-integration' },
  },
  filters: taggedFilters,
  rules: {
    get_floatingip: replacing(OLD_OWNER, either(ADMIN, READER)),
    create_floatingip: replacing(OLD_ANYONE, OWNER),
    'create_floatingip:floating_ip_address': replacing(ADMIN, either(ADMIN, MANAGER)),
    'create_floatingip:router_id': OWNER,
    update_floatingip: replacing(OLD_OWNER, OWNER),
    'update_floatingip:router_id': OWNER,
    delete_floatingip: replacing(OLD_OWNER, OWNER),
    ...tagRules('floatingip', 'floatingips', {
      get: either(ADMIN, READER),
      create: OWNER,
      update: OWNER,
      delete: OWNER,
    }),
  },
});

export type FloatingIp = View<typeof floatingIps>;
export type FloatingIpPatch = UpdateBody<typeof floatingIps>;
export type NewFloatingIp = CreateBody<typeof floatingIps>;
