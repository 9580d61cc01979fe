import { queriesWith, RecordedAs } from '@deuteron/model';
import { Column, Entity, PrimaryColumn } from 'typeorm';

declare module '@deuteron/model' {
  interface ChangeKinds {
    firewall_group: true;
    firewall_policy: true;
  }
}

export const ACTIONS = ['allow', 'deny', 'reject'] as const;

@Entity('firewall_rules_v2')
export class FirewallRuleRow {
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 255, nullable: true }) name!: string | null;
  @Column('varchar', { length: 255, nullable: true }) project_id!: string | null;
  @Column('bigint') standard_attr_id!: number;
  @Column('varchar', { length: 40, nullable: true }) protocol!: string | null;
  @Column('int', { nullable: true }) ip_version!: number | null;
  @Column('varchar', { length: 46, nullable: true }) source_ip_address!: string | null;
  @Column('varchar', { length: 46, nullable: true }) destination_ip_address!: string | null;
  @Column('int', { nullable: true }) source_port_range_min!: number | null;
  @Column('int', { nullable: true }) source_port_range_max!: number | null;
  @Column('int', { nullable: true }) destination_port_range_min!: number | null;
  @Column('int', { nullable: true }) destination_port_range_max!: number | null;
  @Column('enum', { enum: ACTIONS, nullable: true }) action!: (typeof ACTIONS)[number] | null;
  @Column('boolean', { nullable: true }) shared!: boolean | null;
  @Column('boolean', { nullable: true }) enabled!: boolean | null;
}

@Entity('firewall_policies_v2')
export class FirewallPolicyRow {
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 255, nullable: true }) name!: string | null;
  @Column('varchar', { length: 255, nullable: true }) project_id!: string | null;
  @Column('bigint') standard_attr_id!: number;
  @Column('boolean', { nullable: true }) audited!: boolean | null;
  @Column('boolean', { nullable: true }) shared!: boolean | null;
  /** Unused, in Neutron too. */
  @Column('int', { nullable: true }) rule_count!: number | null;
}

@Entity('firewall_policy_rule_associations_v2')
export class PolicyRuleRow {
  @PrimaryColumn('varchar', { length: 36 }) firewall_policy_id!: string;
  @PrimaryColumn('varchar', { length: 36 }) firewall_rule_id!: string;
  /** From 1, without gaps. */
  @Column('int', { nullable: true }) position!: number | null;
}

@Entity('firewall_groups_v2')
@RecordedAs('firewall_group')
export class FirewallGroupRow {
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 255, nullable: true }) name!: string | null;
  @Column('varchar', { length: 255, nullable: true }) project_id!: string | null;
  @Column('bigint') standard_attr_id!: number;
  @Column('varchar', { length: 16, nullable: true }) status!: string | null;
  @Column('boolean', { nullable: true }) admin_state_up!: boolean | null;
  @Column('boolean', { nullable: true }) shared!: boolean | null;
  @Column('varchar', { length: 36, nullable: true }) egress_firewall_policy_id!: string | null;
  @Column('varchar', { length: 36, nullable: true }) ingress_firewall_policy_id!: string | null;
}

@Entity('firewall_group_port_associations_v2')
export class GroupPortRow {
  @PrimaryColumn('varchar', { length: 36 }) firewall_group_id!: string;
  @PrimaryColumn('varchar', { length: 36 }) port_id!: string;
}

@Entity('default_firewall_groups')
export class DefaultFirewallGroupRow {
  @PrimaryColumn('varchar', { length: 255 }) project_id!: string;
  @Column('varchar', { length: 36 }) firewall_group_id!: string;
}

export const ENTITIES = {
  default_firewall_groups: DefaultFirewallGroupRow,
  firewall_group_port_associations_v2: GroupPortRow,
  firewall_groups_v2: FirewallGroupRow,
  firewall_policies_v2: FirewallPolicyRow,
  firewall_policy_rule_associations_v2: PolicyRuleRow,
  firewall_rules_v2: FirewallRuleRow,
};

export const { selectFrom } = queriesWith<typeof ENTITIES>();

/** The groups that use one of the policies, in either direction. */
export function groupsUsing(policyIds: readonly string[]) {
  return selectFrom('firewall_groups_v2')
    .select(['id', 'project_id'])
    .where((eb) =>
      eb.or([eb('ingress_firewall_policy_id', 'in', policyIds), eb('egress_firewall_policy_id', 'in', policyIds)]),
    );
}
