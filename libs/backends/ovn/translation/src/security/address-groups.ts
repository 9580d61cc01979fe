import { Kind, Rows, type Revised } from '@deuteron/backends/ovn/engine';
import { Cidr } from '@deuteron/ip';
import { addressSetName, ExternalId } from '@deuteron/ovn-schema';
import { sql } from '@deuteron/platform/database';
import { childrenBy, joinRevision, revisionMark } from '../common.js';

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
    const [groups, associations] = await Promise.all([
      session.rows<Revised>(sql`
        SELECT address_groups.id, standard_attr_id, revision_number
        FROM address_groups ${joinRevision('address_groups')} WHERE address_groups.id IN (${ids})`),
      session.rows<{ address: string; address_group_id: string }>(sql`
        SELECT address, address_group_id FROM address_associations WHERE address_group_id IN (${ids})`),
    ]);
    const associationsOf = childrenBy(associations, ({ address_group_id }) => address_group_id);
    return groups.map((group) => ({ ...group, addresses: associationsOf(group.id).map(({ address }) => address) }));
  },
  desired(group) {
    const blocks = group.addresses.map((address) => Cidr.parse(address));
    return VERSIONS.map((version) =>
      addressSet.row({
        name: addressSetName(group.id, version),
        addresses: blocks.filter((block) => block.version === version).map(String),
        external_ids: { [ExternalId.addressGroupId]: group.id, ...revisionMark(group) },
      }),
    );
  },
});
