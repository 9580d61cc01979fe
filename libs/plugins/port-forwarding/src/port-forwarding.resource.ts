import { ADMIN, either, idAttribute, ipAddress, replacing, standardAttributes } from '@deuteron/core/resources';
import {
  anyCase,
  defineResource,
  int,
  nullable,
  oneOf,
  text,
  uuid,
  type CreateBody,
  type UpdateBody,
  type View,
} from '@deuteron/platform/rest';
import { floatingIps } from '@deuteron/plugins/router';
import { PortForwardingNotFound } from './errors.js';
import { portRange } from './port-ranges.js';

const required = { create: 'required', update: true, filter: true, sort: true } as const;
const optional = { ...required, create: { default: null } } as const;
const port = { ...optional, type: nullable(int(1, 65_535)) };
const range = { ...optional, type: nullable(portRange), view: text() };

const OLD_PARENT_OWNER = 'rule:admin_or_ext_parent_owner';
const write = replacing(OLD_PARENT_OWNER, either(ADMIN, 'role:member and rule:ext_parent_owner'));

export const portForwardings = defineResource({
  singular: 'port_forwarding',
  plural: 'port_forwardings',
  path: 'port_forwardings',
  extension: 'floating-ip-port-forwarding',
  parent: { resource: floatingIps, key: 'floatingip_id' },
  policyName: 'floatingip_port_forwarding',
  deleteRevokesAccess: true,
  notFound: PortForwardingNotFound,
  attributes: {
    ...idAttribute,
    /** A forwarding belongs to the project of its floating IP, whatever this says. */
    project_id: { type: text(), create: 'optional', shown: 'never' },
    floatingip_id: { type: uuid(), shown: 'never' },
    description: standardAttributes.description,
    /** Those that OVN's load balancers can carry. */
    protocol: { ...required, type: anyCase(oneOf('tcp', 'udp', 'sctp')), view: text() },
    internal_port_id: { ...required, type: uuid() },
    internal_ip_address: { ...required, type: ipAddress() },
    internal_port: port,
    internal_port_range: range,
    external_port: port,
    external_port_range: range,
  },
  rules: {
    get_floatingip_port_forwarding: replacing(OLD_PARENT_OWNER, either(ADMIN, 'role:reader and rule:ext_parent_owner')),
    create_floatingip_port_forwarding: write,
    update_floatingip_port_forwarding: write,
    delete_floatingip_port_forwarding: write,
  },
});

export type PortForwarding = View<typeof portForwardings>;
export type PortForwardingPatch = UpdateBody<typeof portForwardings>;
export type NewPortForwarding = CreateBody<typeof portForwardings>;
