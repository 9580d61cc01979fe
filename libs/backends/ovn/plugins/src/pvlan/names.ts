/** The names of the port groups of private VLANs, as Neutron spells them. */
import { communityId, type Community } from '@deuteron/plugins/pvlan';

export const DROP_GROUP = 'pvlan_pg_drop';

const NETWORK_GROUP = /^pvlan_(?:isolated|promiscuous)_(\w{36})$/;
const COMMUNITY_GROUP = /^pvlan_community_(.+)_(\w{36})$/;

export function networkGroupName(network_id: string, type: 'isolated' | 'promiscuous'): string {
  return `pvlan_${type}_${network_id.replaceAll('-', '_')}`;
}

export function communityGroupName({ network_id, name }: Community): string {
  return `pvlan_community_${name}_${network_id.replaceAll('-', '_')}`;
}

/** The id of the network whose isolated or promiscuous ports the group holds, if it is such a group. */
export function networkOfGroup(group: string): string | undefined {
  return NETWORK_GROUP.exec(group)?.[1]?.replaceAll('_', '-');
}

export function communityOfGroup(group: string): string | undefined {
  const [, name, network] = COMMUNITY_GROUP.exec(group) ?? [];
  return name && network && communityId({ name, network_id: network.replaceAll('_', '-') });
}
