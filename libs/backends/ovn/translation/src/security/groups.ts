import { Kind, Rows, type Revised } from '@deuteron/backends/ovn/engine';
import { selectFrom, type SecurityGroupRow, type SecurityGroupRuleRow } from '@deuteron/model';
import { ExternalId, portGroupName } from '@deuteron/ovn-schema';
import { precompiled, type SqlList } from '@deuteron/platform/database';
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

const groupsQuery = precompiled((ids: SqlList<string>) =>
  selectFrom('securitygroups')
    .innerJoin('standardattributes', 'standardattributes.id', 'securitygroups.standard_attr_id')
    .select(['securitygroups.id', 'stateful', 'standard_attr_id', 'revision_number'])
    .where('securitygroups.id', 'in', ids),
);

/** A group's members and rules have keys of their own, so adding one never reads the others. */
export const securityGroup = new Kind<SecurityGroupState>({
  name: 'security_group',
  source: 'securitygroups',
  revisionType: 'security_groups',
  owns: [portGroup],
  load: (session, ids) => session.rows(groupsQuery(ids)),
  desired: ({ id }) => [portGroup.row({ name: portGroupName(id), external_ids: { [ExternalId.securityGroupId]: id } })],
});

export const ruleAcl = new Rows('ACL', {
  owner: (row) => row.external_ids[ExternalId.securityGroupRuleId],
  heldBy: [groupAcls],
  columns: ['direction', 'priority', 'match', 'action'],
  mapKeys: { external_ids: [ExternalId.securityGroupRuleId] },
});

export type RuleState = SecurityGroupRuleRow & Pick<SecurityGroupRow, 'stateful'> & Revised;

const rulesQuery = precompiled((ids: SqlList<string>) =>
  selectFrom('securitygrouprules as rule')
    .innerJoin('standardattributes', 'standardattributes.id', 'rule.standard_attr_id')
    .innerJoin('securitygroups', 'securitygroups.id', 'rule.security_group_id')
    .selectAll('rule')
    .select(['stateful', 'revision_number'])
    .where('rule.id', 'in', ids),
);

export const securityGroupRule = new Kind<RuleState>({
  name: 'security_group_rule',
  source: 'securitygrouprules',
  revisionType: 'security_group_rules',
  owns: [ruleAcl],
  dependsOn: {
    security_group: (session, ids) =>
      session.rows(selectFrom('securitygrouprules').select('id').where('security_group_id', 'in', ids)),
  },
  load: (session, ids) => session.rows(rulesQuery(ids)),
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
