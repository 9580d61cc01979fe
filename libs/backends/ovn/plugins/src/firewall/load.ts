import { FirewallGroupRow, GroupPortRow, selectFrom, type FirewallRuleRow } from '@deuteron/plugins/firewall';
import type { Session } from '@deuteron/platform/database';
import { allNamed } from '@deuteron/platform/runtime';

/** As a network sees its router: `ingress` is what the router sends into it. */
export const DIRECTIONS = ['ingress', 'egress'] as const;
export type Direction = (typeof DIRECTIONS)[number];

export interface GroupState extends FirewallGroupRow {
  readonly ports: readonly string[];
  /** In order, the disabled ones included. */
  readonly rules: Readonly<Record<Direction, readonly FirewallRuleRow[]>>;
}

export async function loadGroups(session: Session, ids: readonly string[]): Promise<GroupState[]> {
  const { groups, members } = await allNamed({
    groups: session.find(FirewallGroupRow, { id: ids }),
    members: session.find(GroupPortRow, { firewall_group_id: ids }),
  });
  const policyIds = groups.flatMap((group) => DIRECTIONS.flatMap((each) => group[`${each}_firewall_policy_id`] ?? []));
  const query = selectFrom('firewall_policy_rule_associations_v2')
    .innerJoin('firewall_rules_v2 as rule', 'rule.id', 'firewall_rule_id')
    .selectAll('rule')
    .select('firewall_policy_id')
    .where('firewall_policy_id', 'in', [...new Set(policyIds)])
    .orderBy('position');
  const rules = Map.groupBy(policyIds.length > 0 ? await session.rows(query) : [], (rule) => rule.firewall_policy_id);
  const ports = Map.groupBy(members, ({ firewall_group_id }) => firewall_group_id);
  return groups.map((group) => ({
    ...group,
    ports: ports.get(group.id)?.map(({ port_id }) => port_id) ?? [],
    rules: {
      ingress: rules.get(group.ingress_firewall_policy_id ?? '') ?? [],
      egress: rules.get(group.egress_firewall_policy_id ?? '') ?? [],
    },
  }));
}
