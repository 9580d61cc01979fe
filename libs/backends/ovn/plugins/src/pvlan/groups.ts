/**
 * Every port of a private VLAN is in one group that drops all of its packets, and in the group of its role, whose ACLs
 * allow some of them again. Both outrank the ACLs of security groups.
 */
import {
  defineExtension,
  Kind,
  Rows,
  type Draft,
  type Identified,
  type NbRow,
  type Parent,
} from '@deuteron/backends/ovn/engine';
import { CLOUD_ID, switchPort } from '@deuteron/backends/ovn/translation';
import { ExternalId } from '@deuteron/ovn-schema';
import { communityId } from '@deuteron/plugins/pvlan';
import { loadCommunities, privateVlansQuery, rolesQuery, type CommunityState, type Role } from './load.js';
import { communityGroupName, communityOfGroup, DROP_GROUP, networkGroupName, networkOfGroup } from './names.js';

const Priority = { drop: 1010, network: 1011, community: 1012 } as const;

const DROPS = [
  { direction: 'from-lport', match: `inport == @${DROP_GROUP} && ip` },
  { direction: 'to-lport', match: `outport == @${DROP_GROUP} && ip` },
];

const dropGroup = new Rows('Port_Group', {
  owner: ({ name }) => (name === DROP_GROUP ? CLOUD_ID : undefined),
  columns: ['name'],
});
const networkGroup = new Rows('Port_Group', {
  owner: ({ name }) => networkOfGroup(name),
  identifiedBy: ['name'],
  mapKeys: { external_ids: [ExternalId.networkId] },
});
const communityGroup = new Rows('Port_Group', {
  owner: ({ name }) => communityOfGroup(name),
  columns: ['name'],
  mapKeys: { external_ids: [ExternalId.networkId] },
});

const [dropAcls, dropPorts] = [dropGroup.holder('acls'), dropGroup.holder('ports')];
const [networkAcls, networkPorts] = [networkGroup.holder('acls'), networkGroup.holder('ports')];
const [communityAcls, communityPorts] = [communityGroup.holder('acls'), communityGroup.holder('ports')];

const dropAcl = new Rows('ACL', {
  nested: (row) => DROPS.some(({ match }) => match === row.match),
  heldBy: [dropAcls],
  identifiedBy: ['match'],
  columns: ['direction', 'priority', 'action'],
});

/** An ACL belongs to the group that its match begins with, which is not always the one that holds it. */
function subjectOf({ match, external_ids }: NbRow<'ACL'>): string {
  return (ExternalId.networkId in external_ids ? /^(?:in|out)port == @(\S+)/.exec(match)?.[1] : undefined) ?? '';
}

const ALLOWING = {
  identifiedBy: ['match'],
  columns: ['direction', 'priority', 'action'],
  mapKeys: { external_ids: [ExternalId.networkId] },
} as const;

const networkAcl = new Rows('ACL', {
  ...ALLOWING,
  owner: (row) => networkOfGroup(subjectOf(row)),
  heldBy: [networkAcls],
});
const communityAcl = new Rows('ACL', {
  ...ALLOWING,
  owner: (row) => communityOfGroup(subjectOf(row)),
  heldBy: [communityAcls, networkAcls],
});

const sentBy = (group: string) => ({ direction: 'from-lport', match: `inport == @${group}` });

/** A chassis does not know the `inport` of a packet from another one, so the sender's addresses count as well. */
const between = (from: string, to: string) => ({
  direction: 'to-lport',
  match: `outport == @${to} && (inport == @${from} || ip4.src == $${from}_ip4 || ip6.src == $${from}_ip6)`,
});

const markOf = (network_id: string) => ({ external_ids: { [ExternalId.networkId]: network_id } });
const allowing = (network_id: string, priority: number) => ({
  action: 'allow-stateless',
  priority,
  ...markOf(network_id),
});

export const cloudWithPvlanDrop = defineExtension<Identified>({
  owns: [dropGroup, dropAcl],
  desired: () => [
    dropGroup.row({ name: DROP_GROUP }),
    ...DROPS.map((drop) => dropAcl.row({ ...drop, priority: Priority.drop, action: 'drop' }, dropAcls.of(CLOUD_ID))),
  ],
});

function rowsOfNetwork({ id }: Identified): Draft[] {
  const [isolated, promiscuous] = [networkGroupName(id, 'isolated'), networkGroupName(id, 'promiscuous')];
  const allow = (holder: string, packets: { direction: string; match: string }) =>
    networkAcl.row({ ...packets, ...allowing(id, Priority.network) }, networkAcls.of(id, holder));
  return [
    networkGroup.row({ name: isolated, ...markOf(id) }),
    networkGroup.row({ name: promiscuous, ...markOf(id) }),
    allow(isolated, between(promiscuous, isolated)),
    allow(promiscuous, { direction: 'to-lport', match: `outport == @${promiscuous}` }),
    allow(promiscuous, sentBy(promiscuous)),
    allow(promiscuous, sentBy(isolated)),
  ];
}

export const networkWithPvlan = defineExtension<Identified>({
  owns: [networkGroup, networkAcl],
  load: (session, ids) => session.rows(privateVlansQuery(ids)),
  desired: (_, privateVlans) => privateVlans.flatMap(rowsOfNetwork),
});

/** Its first port brings it in as a prerequisite, and a port that leaves names its key. */
export const community = new Kind<CommunityState>({
  name: 'pvlan_community',
  owns: [communityGroup, communityAcl],
  load: loadCommunities,
  desired(state) {
    const { id, network_id } = state;
    const [name, promiscuous] = [communityGroupName(state), networkGroupName(network_id, 'promiscuous')];
    return [
      communityGroup.row({ name, ...markOf(network_id) }),
      ...[name, promiscuous].map((from) =>
        communityAcl.row({ ...between(from, name), ...allowing(network_id, Priority.community) }, communityAcls.of(id)),
      ),
      communityAcl.row(
        { ...sentBy(name), ...allowing(network_id, Priority.network) },
        networkAcls.of(network_id, promiscuous),
      ),
    ];
  },
});

const memberships = switchPort.amendment({ heldBy: [dropPorts, networkPorts, communityPorts] });

/** A community's port that names none is in no group but the one that drops. */
function groupsOf({ network_id, pvlan_type, pvlan_community: name }: Role): Parent[] {
  if (pvlan_type !== 'community') return [networkPorts.of(network_id, networkGroupName(network_id, pvlan_type))];
  return name ? [communityPorts.of(communityId({ network_id, name }))] : [];
}

export const portWithPvlan = defineExtension<Identified, Role>({
  owns: [memberships],
  load: (session, ids) => session.rows(rolesQuery(ids)),
  desired: (_, roles) => roles.map((role) => memberships.row({}, dropPorts.of(CLOUD_ID), ...groupsOf(role))),
});
