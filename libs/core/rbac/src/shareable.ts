import type { RbacRow } from '@deuteron/core/resources';
import {
  AddressGroupRbacRow,
  AddressGroupRow,
  AddressScopeRbacRow,
  AddressScopeRow,
  DeviceOwner,
  NetworkRbacRow,
  NetworkRow,
  QosPolicyRbacRow,
  QosPolicyRow,
  SecurityGroupRbacRow,
  SecurityGroupRow,
  SubnetPoolRbacRow,
  SubnetPoolRow,
} from '@deuteron/model';
import { identifier, sql, type Entity, type Sql } from '@deuteron/platform/database';

export interface Owned {
  id: string;
  name: string | null;
  project_id: string | null;
}

/** Objects that need access to a shared one. `of` is their table, named `u`, and the condition that finds them. */
export interface Users {
  readonly noun: string;
  readonly of: (objectId: string) => Sql;
}

export interface Shareable {
  readonly table: Entity<Owned>;
  readonly rbac: Entity<RbacRow>;
  /** For each action that it can be shared with. */
  readonly users: Readonly<Partial<Record<string, readonly Users[]>>>;
}

function naming(noun: string, table: string, column: string): Users {
  return { noun, of: (id) => sql`${identifier(table)} u WHERE u.${identifier(column)} = ${id}` };
}

/** Through a table that pairs a user, in `userColumn`, with the object. */
function bound(noun: string, table: string, bindings: string, userColumn: string, objectColumn = 'policy_id'): Users {
  return {
    noun,
    of: (id) => sql`${identifier(bindings)} b JOIN ${identifier(table)} u ON u.id = b.${identifier(userColumn)}
      WHERE b.${identifier(objectColumn)} = ${id}`,
  };
}

const GATEWAY_USERS: Users = {
  noun: 'router',
  of: (id) => sql`routers u WHERE u.id IN (
    SELECT router_id FROM routerports JOIN ports ON ports.id = port_id
    WHERE network_id = ${id} AND device_owner = ${DeviceOwner.routerGateway})`,
};

const TYPES = {
  network: {
    table: NetworkRow,
    rbac: NetworkRbacRow,
    users: { access_as_shared: [naming('port', 'ports', 'network_id')], access_as_external: [GATEWAY_USERS] },
  },
  security_group: {
    table: SecurityGroupRow,
    rbac: SecurityGroupRbacRow,
    users: { access_as_shared: [bound('port', 'ports', 'securitygroupportbindings', 'port_id', 'security_group_id')] },
  },
  address_group: {
    table: AddressGroupRow,
    rbac: AddressGroupRbacRow,
    users: { access_as_shared: [naming('security group rule', 'securitygrouprules', 'remote_address_group_id')] },
  },
  address_scope: {
    table: AddressScopeRow,
    rbac: AddressScopeRbacRow,
    users: { access_as_shared: [naming('subnet pool', 'subnetpools', 'address_scope_id')] },
  },
  subnetpool: {
    table: SubnetPoolRow,
    rbac: SubnetPoolRbacRow,
    users: { access_as_shared: [naming('subnet', 'subnets', 'subnetpool_id')] },
  },
  qos_policy: {
    table: QosPolicyRow,
    rbac: QosPolicyRbacRow,
    users: {
      access_as_shared: [
        bound('network', 'networks', 'qos_network_policy_bindings', 'network_id'),
        bound('port', 'ports', 'qos_port_policy_bindings', 'port_id'),
        bound('floating IP', 'floatingips', 'qos_fip_policy_bindings', 'fip_id'),
        bound('router', 'routers', 'qos_router_gw_policy_bindings', 'router_id'),
      ],
    },
  },
} satisfies Record<string, Shareable>;

export type ObjectType = keyof typeof TYPES;

export const SHAREABLE: Readonly<Record<ObjectType, Shareable>> = TYPES;
export const OBJECT_TYPES = Object.keys(TYPES) as ObjectType[];
