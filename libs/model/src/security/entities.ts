import { Column, Entity, PrimaryColumn } from 'typeorm';
import { RecordedAs } from '../objects/changes.js';

@Entity('securitygroups')
@RecordedAs('security_group')
export class SecurityGroupRow {
  @Column('varchar', { length: 255, nullable: true }) project_id!: string | null;
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 255, nullable: true }) name!: string | null;
  @Column('bigint') standard_attr_id!: number;
  @Column('boolean') stateful!: boolean;
}

@Entity('securitygrouprules')
@RecordedAs('security_group_rule')
export class SecurityGroupRuleRow {
  @Column('varchar', { length: 255, nullable: true }) project_id!: string | null;
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 36 }) security_group_id!: string;
  @Column('varchar', { length: 36, nullable: true }) remote_group_id!: string | null;
  @Column('enum', { enumName: 'direction', nullable: true }) direction!: 'ingress' | 'egress' | null;
  @Column('varchar', { length: 40, nullable: true }) ethertype!: string | null;
  @Column('varchar', { length: 40, nullable: true }) protocol!: string | null;
  @Column('int', { nullable: true }) port_range_min!: number | null;
  @Column('int', { nullable: true }) port_range_max!: number | null;
  @Column('varchar', { length: 255, nullable: true }) remote_ip_prefix!: string | null;
  @Column('bigint') standard_attr_id!: number;
  @Column('varchar', { length: 36, nullable: true }) remote_address_group_id!: string | null;
}

@Entity('securitygroupportbindings')
export class SecurityGroupMemberRow {
  @PrimaryColumn('varchar', { length: 36 }) port_id!: string;
  @PrimaryColumn('varchar', { length: 36 }) security_group_id!: string;
}

@Entity('default_security_group')
export class DefaultSecurityGroupRow {
  @PrimaryColumn('varchar', { length: 255 }) project_id!: string;
  @Column('varchar', { length: 36 }) security_group_id!: string;
}

@Entity('securitygroupdefaultrules')
export class DefaultSecurityGroupRuleRow {
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('bigint') standard_attr_id!: number;
  @Column('varchar', { length: 36, nullable: true }) remote_group_id!: string | null;
  @Column('varchar', { length: 36, nullable: true }) remote_address_group_id!: string | null;
  @Column('enum', { enumName: 'direction' }) direction!: 'ingress' | 'egress';
  @Column('varchar', { length: 40, nullable: true }) ethertype!: string | null;
  @Column('varchar', { length: 40, nullable: true }) protocol!: string | null;
  @Column('int', { nullable: true }) port_range_min!: number | null;
  @Column('int', { nullable: true }) port_range_max!: number | null;
  @Column('varchar', { length: 255, nullable: true }) remote_ip_prefix!: string | null;
  @Column('boolean') used_in_default_sg!: boolean;
  @Column('boolean') used_in_non_default_sg!: boolean;
}

@Entity('security_groups_default_statefulness')
export class DefaultStatefulnessRow {
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 255, nullable: true }) project_id!: string | null;
  @Column('boolean') stateful!: boolean;
}

@Entity('securitygrouprbacs')
export class SecurityGroupRbacRow {
  @Column('varchar', { length: 255, nullable: true }) project_id!: string | null;
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 255 }) target_project!: string;
  @Column('varchar', { length: 255 }) action!: string;
  @Column('varchar', { length: 36 }) object_id!: string;
}

@Entity('address_groups')
@RecordedAs('address_group')
export class AddressGroupRow {
  @Column('varchar', { length: 255, nullable: true }) project_id!: string | null;
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 255, nullable: true }) name!: string | null;
  @Column('bigint') standard_attr_id!: number;
}

@Entity('address_associations')
export class AddressGroupMemberRow {
  @PrimaryColumn('varchar', { length: 64 }) address!: string;
  @PrimaryColumn('varchar', { length: 36 }) address_group_id!: string;
}

@Entity('addressgrouprbacs')
export class AddressGroupRbacRow {
  @Column('varchar', { length: 255, nullable: true }) project_id!: string | null;
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 255 }) target_project!: string;
  @Column('varchar', { length: 255 }) action!: string;
  @Column('varchar', { length: 36 }) object_id!: string;
}
