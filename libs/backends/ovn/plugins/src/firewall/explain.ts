import { fault, labelOf, ok, type Finding } from '@deuteron/core/diagnosis';
import { portGroupName } from '@deuteron/ovn-schema';
import type { Session } from '@deuteron/platform/database';
import { GroupPortRow } from '@deuteron/plugins/firewall';
import type { MatchedAcl } from '../plugin.js';
import { FINAL_DROP_PRIORITY } from './groups.js';
import { loadGroups } from './load.js';
import { matchOfRule } from './match.js';

/** ovn-northd adds 1000 to an ACL's priority. */
const FINAL_DROP_FLOWS = Object.values(FINAL_DROP_PRIORITY).map((priority) => priority + 1000);

const VERBS = { allow: 'allows', deny: 'denies', reject: 'rejects' };

export async function explainFirewallAcl(session: Session, acl: MatchedAcl): Promise<Finding | undefined> {
  const member = await session.findOne(GroupPortRow, { port_id: acl.portId });
  const [group] = member ? await loadGroups(session, [member.firewall_group_id]) : [];
  if (!group || !acl.match.includes(`@${portGroupName(group.id)}`)) return undefined;

  const direction = acl.match.includes('inport == @') ? 'ingress' : 'egress';
  const policyId = group[`${direction}_firewall_policy_id`];
  const subject = `firewall group ${labelOf(group)}`;
  if (FINAL_DROP_FLOWS.includes(acl.priority)) {
    const remedy = policyId
      ? `Add a rule: openstack firewall group policy add rule ${policyId} RULE`
      : `Give it a policy: openstack firewall group set --${direction}-firewall-policy POLICY ${group.id}`;
    return fault('firewall', `${subject} has no ${direction} rule that allows it`, remedy);
  }

  const rules = group.rules[direction];
  const rule = rules.find((each) => {
    const match = matchOfRule(group.id, direction, each);
    return each.enabled && (acl.match === match || acl.match.includes(`(${match})`));
  });
  if (!rule) return undefined;
  const detail = `${subject} ${VERBS[rule.action ?? 'deny']} it, by ${direction} rule ${labelOf(rule)} at position ${rules.indexOf(rule) + 1}`;
  if (acl.passed) return ok(`${detail}; the firewall is stateless, so the reply needs a rule too`);
  const remedy = `Put a rule that allows it first: openstack firewall group policy add rule --insert-before ${rule.id} ${policyId ?? ''} RULE`;
  return fault('firewall', detail, remedy);
}
