import type { Plugin, Shareable, Users, UsersByAction } from '@deuteron/core/extensions';
import { EXTERNAL, SHARED } from '@deuteron/core/resources';
import {
  AddressGroupRbacRow,
  AddressGroupRow,
  AddressScopeRbacRow,
  AddressScopeRow,
  NetworkRbacRow,
  NetworkRow,
  SecurityGroupRbacRow,
  SecurityGroupRow,
  selectFrom,
  SubnetPoolRbacRow,
  SubnetPoolRow,
} from '@deuteron/model';
import { StartupError } from '@deuteron/platform/runtime';

const OWNED = ['id', 'project_id'] as const;

function sharedWith(noun: string, of: Users['of']): UsersByAction {
  return { [SHARED]: [{ noun, of }] };
}

const CORE_TYPES: Readonly<Record<string, Shareable>> = {
  network: {
    table: NetworkRow,
    rbac: NetworkRbacRow,
    users: {
      ...sharedWith('port', (id) => selectFrom('ports').select(OWNED).where('network_id', '=', id)),
      [EXTERNAL]: [],
    },
  },
  security_group: {
    table: SecurityGroupRow,
    rbac: SecurityGroupRbacRow,
    users: sharedWith('port', (id) =>
      selectFrom('securitygroupportbindings')
        .innerJoin('ports', 'id', 'port_id')
        .select(OWNED)
        .where('security_group_id', '=', id),
    ),
  },
  address_group: {
    table: AddressGroupRow,
    rbac: AddressGroupRbacRow,
    users: sharedWith('security group rule', (id) =>
      selectFrom('securitygrouprules').select(OWNED).where('remote_address_group_id', '=', id),
    ),
  },
  address_scope: {
    table: AddressScopeRow,
    rbac: AddressScopeRbacRow,
    users: sharedWith('subnet pool', (id) =>
      selectFrom('subnetpools').select(OWNED).where('address_scope_id', '=', id),
    ),
  },
  subnetpool: {
    table: SubnetPoolRow,
    rbac: SubnetPoolRbacRow,
    users: sharedWith('subnet', (id) => selectFrom('subnets').select(OWNED).where('subnetpool_id', '=', id)),
  },
};

/** A type of object, with the users that plugins add, by each action that it can be shared with. */
export interface ShareableType extends Omit<Shareable, 'users'> {
  readonly users: ReadonlyMap<string, readonly Users[]>;
}

/** Core's and the plugins', by `object_type`. */
export function shareableTypes(plugins: readonly Plugin[]): Map<string, ShareableType> {
  const types = [CORE_TYPES, ...plugins.map(({ shares = {} }) => shares)].flatMap((each) => Object.entries(each));
  const used = plugins.flatMap(({ usesShared = {} }) => Object.keys(usesShared));
  const unknown = used.find((name) => !types.some(([known]) => known === name));
  if (unknown !== undefined) throw new StartupError(`a plugin uses shared objects of the unknown type ${unknown}`);
  return new Map(
    types.map(([name, type]) => {
      const all = [type.users, ...plugins.map(({ usesShared }) => usesShared?.[name])];
      const actions = ([SHARED, EXTERNAL] as const).filter((action) => action in type.users);
      const users = new Map(actions.map((action) => [action, all.flatMap((each) => each?.[action] ?? [])]));
      return [name, { ...type, users }];
    }),
  );
}
