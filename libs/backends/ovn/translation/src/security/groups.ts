import { Kind, Rows, type Revised } from '@deuteron/backends/ovn/engine';
import type { SecurityGroupRow, SecurityGroupRuleRow } from '@deuteron/model';
import { ExternalId, portGroupName } from '@deuteron/ovn-schema';
import { sql } from '@deuteron/platform/database';
import { joinRevision } from '../common.js';
import { matchOf } from './match.js';

const ALLOW_PRIORITY = 1002;

export const portGroup = new Rows('Port_Group', {
  owner: (row) => row.external_ids[ExternalId.securityGroupId],
  names: (id) => [portGroupName(id)],
  columns: ['name'],
  mapKeys: { external_ids: [ExternalId.securityGroupId] },
});
export const groupPorts = portGroup.holder('ports');
export const groupAcls = portGroup.holder('acls');

export type SecurityGroupState = Pick<SecurityGroupRow, 'stateful'> & Revised;

/** A group's members and rules have keys of their own, so adding one never reads the others. */
export const securityGroup = new Kind<SecurityGroupState>({
  name: 'security_group',
  source: 'securitygroups',
  revisionType: 'security_groups',
  owns: [portGroup],
  load: (session, ids) =>
    session.rows(sql`
      SELECT securitygroups.id, stateful, standard_attr_id, revision_number
      FROM securitygroups ${joinRevision('securitygroups')} WHERE securitygroups.id IN (${ids})`),
  desired: ({ id }) => [portGroup.row({ name: portGroupName(id), external_ids: { [ExternalId.securityGroupId]: id } })],
});

export const ruleAcl = new Rows('ACL', {
  owner: (row) => row.external_ids[ExternalId.securityGroupRuleId],
  heldBy: [groupAcls],
  columns: ['direction', 'priority', 'match', 'action'],
  mapKeys: { external_ids: [ExternalId.securityGroupRuleId] },
});

export type RuleState = SecurityGroupRuleRow & Pick<SecurityGroupRow, 'stateful'> & Revised;

export const securityGroupRule = new Kind<RuleState>({
  name: 'security_group_rule',
  source: 'securitygrouprules',
  revisionType: 'security_group_rules',
  owns: [ruleAcl],
  dependsOn: {
    security_group: (session, ids) =>
      session.rows(sql`SELECT id FROM securitygrouprules WHERE security_group_id IN (${ids})`),
  },
  load: (session, ids) =>
    session.rows(sql`
      SELECT securitygrouprules.*, stateful, revision_number FROM securitygrouprules ${joinRevision('securitygrouprules')}
      JOIN securitygroups ON securitygroups.id = security_group_id WHERE securitygrouprules.id IN (${ids})`),
  desired: (rule) => [
    ruleAcl.row(
      {
        direction: rule.direction === 'ingress' ? 'to-lport' : 'from-lport',
        priority: ALLOW_PRIORITY,
        match: matchOf(rule),
        action: rule.stateful ? 'allow-related' : 'allow-stateless',
        external_ids: { [ExternalId.securityGroupRuleId]: rule.id },
      },
      groupAcls.of(rule.security_group_id),
    ),
  ],
});
