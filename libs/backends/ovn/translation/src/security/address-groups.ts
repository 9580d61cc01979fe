import { Kind, Rows, type Revised } from '@deuteron/backends/ovn/engine';
import { Cidr } from '@deuteron/ip';
import { AddressGroupMemberRow, selectFrom } from '@deuteron/model';
import { addressSetName, ExternalId } from '@deuteron/ovn-schema';
import { allNamed } from '@deuteron/platform/runtime';
import { childrenBy, revisionExternalId } from '../common.js';

const VERSIONS = [4, 6] as const;

const addressSet = new Rows('Address_Set', {
  owner: (row) => row.external_ids[ExternalId.addressGroupId],
  names: (id) => VERSIONS.map((version) => addressSetName(id, version)),
  identifiedBy: ['name'],
  columns: ['addresses'],
  mapKeys: { external_ids: [ExternalId.addressGroupId, ExternalId.revisionNumber] },
});

export const addressGroup = new Kind<Revised & { addresses: string[] }>({
  name: 'address_group',
  source: 'address_groups',
  revisionType: 'address_groups',
  owns: [addressSet],
  async load(session, ids) {
    const { groups, associations } = await allNamed({
      groups: session.rows(
        selectFrom('address_groups')
          .innerJoin('standardattributes', 'standardattributes.id', 'address_groups.standard_attr_id')
          .select(['address_groups.id', 'standard_attr_id', 'revision_number'])
          .where('address_groups.id', 'in', ids),
      ),
      associations: session.find(AddressGroupMemberRow, { address_group_id: ids }),
    });
    const associationsOf = childrenBy(associations, ({ address_group_id }) => address_group_id);
    return groups.map((group) => ({ ...group, addresses: associationsOf(group.id).map(({ address }) => address) }));
  },
  desired(group) {
    const blocks = group.addresses.map((address) => Cidr.parse(address));
    return VERSIONS.map((version) =>
      addressSet.row({
        name: addressSetName(group.id, version),
        addresses: blocks.filter((block) => block.version === version).map(String),
        external_ids: { [ExternalId.addressGroupId]: group.id, ...revisionExternalId(group) },
      }),
    );
  },
});
