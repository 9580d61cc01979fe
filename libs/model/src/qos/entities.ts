import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('qos_policies')
export class QosPolicyRow {
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 255, nullable: true }) name!: string | null;
  @Column('varchar', { length: 255, nullable: true }) project_id!: string | null;
  @Column('bigint') standard_attr_id!: number;
}

@Entity('qos_policies_default')
export class QosDefaultPolicyRow {
  @Column('varchar', { length: 36 }) qos_policy_id!: string;
  @PrimaryColumn('varchar', { length: 255 }) project_id!: string;
}

@Entity('qospolicyrbacs')
export class QosPolicyRbacRow {
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 255, nullable: true }) project_id!: string | null;
  @Column('varchar', { length: 255 }) target_project!: string;
  @Column('varchar', { length: 255 }) action!: string;
  @Column('varchar', { length: 36 }) object_id!: string;
}

@Entity('qos_bandwidth_limit_rules')
export class BandwidthLimitRuleRow {
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 36 }) qos_policy_id!: string;
  @Column('int', { nullable: true }) max_kbps!: number | null;
  @Column('int', { nullable: true }) max_burst_kbps!: number | null;
  @Column('enum', { enumName: 'direction' }) direction!: 'egress' | 'ingress';
}

@Entity('qos_dscp_marking_rules')
export class DscpMarkingRuleRow {
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 36 }) qos_policy_id!: string;
  @Column('int', { nullable: true }) dscp_mark!: number | null;
}

@Entity('qos_minimum_bandwidth_rules')
export class MinimumBandwidthRuleRow {
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 36 }) qos_policy_id!: string;
  @Column('int', { nullable: true }) min_kbps!: number | null;
  @Column('enum', { enumName: 'direction' }) direction!: 'egress' | 'ingress';
}

@Entity('qos_minimum_packet_rate_rules')
export class MinimumPacketRateRuleRow {
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 36, nullable: true }) qos_policy_id!: string | null;
  @Column('int') min_kpps!: number;
  @Column('enum', { enumName: 'direction' }) direction!: 'any' | 'ingress' | 'egress';
}

@Entity('qos_packet_rate_limit_rules')
export class PacketRateLimitRuleRow {
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 36 }) qos_policy_id!: string;
  @Column('int', { nullable: true }) max_kpps!: number | null;
  @Column('int', { nullable: true }) max_burst_kpps!: number | null;
  @Column('enum', { enumName: 'direction' }) direction!: 'egress' | 'ingress';
}

@Entity('qos_port_policy_bindings')
export class PortQosRow {
  @Column('varchar', { length: 36 }) policy_id!: string;
  @PrimaryColumn('varchar', { length: 36 }) port_id!: string;
}

@Entity('qos_network_policy_bindings')
export class NetworkQosRow {
  @Column('varchar', { length: 36 }) policy_id!: string;
  @PrimaryColumn('varchar', { length: 36 }) network_id!: string;
}

@Entity('qos_fip_policy_bindings')
export class FloatingIpQosRow {
  @Column('varchar', { length: 36 }) policy_id!: string;
  @PrimaryColumn('varchar', { length: 36 }) fip_id!: string;
}

@Entity('qos_router_gw_policy_bindings')
export class GatewayQosRow {
  @PrimaryColumn('varchar', { length: 36 }) policy_id!: string;
  @PrimaryColumn('varchar', { length: 36 }) router_id!: string;
}
