import { childrenOf, Listing } from '@deuteron/core/resources';
import { Cidr } from '@deuteron/ip';
import { AddressGroupMemberRow, AddressGroupRow, SecurityGroupRow, SecurityGroupRuleRow } from '@deuteron/model';
import { EVERYTHING } from '@deuteron/platform/rest';
import { columns, inFixedOrder, standardFields, versioned, type ObjectType } from './versioned.js';

const rules = new Listing({ entity: SecurityGroupRuleRow });
const groups = new Listing({ entity: SecurityGroupRow });
const addressGroups = new Listing({ entity: AddressGroupRow });

export const SECURITY_GROUP_RULE: ObjectType = {
  name: 'SecurityGroupRule',
  version: '1.3',
  filters: ['id', 'security_group_id', 'remote_group_id', 'remote_address_group_id'],
  async read(session, filters) {
    const rows = await rules.rows(session, { viewer: EVERYTHING, filters });
    return inFixedOrder(rows, ({ id }) => id).map((row) =>
      versioned(SECURITY_GROUP_RULE, {
        ...columns(row, 'id', 'project_id', 'security_group_id', 'direction', 'ethertype', 'protocol'),
        ...columns(row, 'port_range_min', 'port_range_max'),
        ...columns(row, 'remote_ip_prefix', 'remote_group_id', 'remote_address_group_id'),
        ...standardFields(row),
        normalized_cidr: Cidr.tryParse(row.remote_ip_prefix ?? '')?.toString() ?? null,
      }),
    );
  },
};

export const SECURITY_GROUP: ObjectType = {
  name: 'SecurityGroup',
  version: '1.6',
  filters: ['id'],
  async read(session, filters) {
    const rows = await groups.rows(session, { viewer: EVERYTHING, filters });
    const found = await SECURITY_GROUP_RULE.read(session, { security_group_id: rows.map(({ id }) => id) });
    const rulesOf = Map.groupBy(found, (rule) => rule['versioned_object.data'].security_group_id);
    return rows.map((row) =>
      versioned(SECURITY_GROUP, {
        ...columns(row, 'id', 'project_id', 'name', 'stateful'),
        ...standardFields(row),
        rules: rulesOf.get(row.id) ?? [],
      }),
    );
  },
};

export const ADDRESS_GROUP: ObjectType = {
  name: 'AddressGroup',
  version: '1.2',
  filters: ['id'],
  async read(session, filters) {
    const rows = await addressGroups.rows(session, { viewer: EVERYTHING, filters });
    const ids = rows.map(({ id }) => id);
    const addressesOf = await childrenOf(session, AddressGroupMemberRow, 'address_group_id', ids);
    return rows.map((row) =>
      versioned(ADDRESS_GROUP, {
        ...columns(row, 'id', 'project_id', 'name'),
        ...standardFields(row),
        addresses: inFixedOrder(addressesOf(row.id), ({ address }) => address).map((member) =>
          versioned({ name: 'AddressAssociation', version: '1.0' }, member),
        ),
      }),
    );
  },
};
