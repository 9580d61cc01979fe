import { certain, fault, labelOf, ok, type Finding } from '@deuteron/core/diagnosis';
import { NetworkRow, PortRow } from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import { allNamed } from '@deuteron/platform/runtime';
import type { MatchedAcl } from '../plugin.js';
import { rolesQuery } from './load.js';

export async function explainPvlanAcl(session: Session, acl: MatchedAcl): Promise<Finding | undefined> {
  const role = acl.match.includes('port == @pvlan_') ? await session.row(rolesQuery([acl.portId])) : undefined;
  if (!role) return undefined;
  const { port, network } = await allNamed({
    port: certain(session.findOne(PortRow, { id: role.id })),
    network: certain(session.findOne(NetworkRow, { id: role.network_id })),
  });
  const subject = `private VLAN ${labelOf(network)}`;
  const reason = `${labelOf(port)} is ${role.pvlan_community ? `in community ${role.pvlan_community}` : role.pvlan_type}`;
  if (acl.passed) return ok(`${subject} allows it, whatever security groups say: ${reason}`);

  if (acl.match.includes('inport == @')) {
    const remedy = `OVN applies the ACLs that let ports send only on a network that has a promiscuous port. Add one: openstack port create --network ${network.id} NAME`;
    return fault('private_vlan', `${subject} drops it as it leaves: ${reason}`, remedy);
  }
  const senders = role.pvlan_community ? 'that community and promiscuous ports' : 'promiscuous ports';
  return fault(
    'private_vlan',
    `${subject} drops it: ${reason}, and takes packets only from ${senders}`,
    'Give both ports the pvlan_type community and the same pvlan_community, or make one of them promiscuous.',
  );
}
