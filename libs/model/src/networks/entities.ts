import { Column, Entity, PrimaryColumn } from 'typeorm';
import { RecordedAs } from '../objects/changes.js';

@Entity('networks')
@RecordedAs('network')
export class NetworkRow {
  @Column('varchar', { length: 255, nullable: true }) project_id!: string | null;
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 255, nullable: true }) name!: string | null;
  @Column('varchar', { length: 16, nullable: true }) status!: string | null;
  @Column('boolean', { nullable: true }) admin_state_up!: boolean | null;
  @Column('int') mtu!: number;
  @Column('boolean', { nullable: true }) vlan_transparent!: boolean | null;
  @Column('bigint') standard_attr_id!: number;
  @Column('varchar', { length: 255, nullable: true }) availability_zone_hints!: string | null;
  @Column('boolean', { nullable: true }) qinq!: boolean | null;
}

@Entity('externalnetworks')
export class ExternalNetworkRow {
  @PrimaryColumn('varchar', { length: 36 }) network_id!: string;
  @Column('boolean') is_default!: boolean;
}

@Entity('networksecuritybindings')
export class NetworkPortSecurityRow {
  @PrimaryColumn('varchar', { length: 36 }) network_id!: string;
  @Column('boolean') port_security_enabled!: boolean;
}

@Entity('networkdnsdomains')
export class NetworkDnsDomainRow {
  @PrimaryColumn('varchar', { length: 36 }) network_id!: string;
  @Column('varchar', { length: 255 }) dns_domain!: string;
}

@Entity('networkpvlan')
export class NetworkPvlanRow {
  @PrimaryColumn('varchar', { length: 36 }) network_id!: string;
  @Column('boolean') pvlan!: boolean;
}

@Entity('networkrbacs')
export class NetworkRbacRow {
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 36 }) object_id!: string;
  @Column('varchar', { length: 255, nullable: true }) project_id!: string | null;
  @Column('varchar', { length: 255 }) target_project!: string;
  @Column('varchar', { length: 255 }) action!: string;
}

@Entity('networksegments')
export class SegmentRow {
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 36 }) network_id!: string;
  @Column('varchar', { length: 32 }) network_type!: string;
  @Column('varchar', { length: 64, nullable: true }) physical_network!: string | null;
  @Column('int', { nullable: true }) segmentation_id!: number | null;
  @Column('boolean') is_dynamic!: boolean;
  @Column('int') segment_index!: number;
  @Column('bigint') standard_attr_id!: number;
  @Column('varchar', { length: 255, nullable: true }) name!: string | null;
}

@Entity('segmenthostmappings')
export class SegmentHostRow {
  @PrimaryColumn('varchar', { length: 36 }) segment_id!: string;
  @PrimaryColumn('varchar', { length: 255 }) host!: string;
}

@Entity('network_segment_ranges')
export class SegmentRangeRow {
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 255, nullable: true }) name!: string | null;
  @Column('boolean') default!: boolean;
  @Column('boolean') shared!: boolean;
  @Column('varchar', { length: 255, nullable: true }) project_id!: string | null;
  @Column('enum', { enumName: 'network_type' }) network_type!: 'vlan' | 'vxlan' | 'gre' | 'geneve';
  @Column('varchar', { length: 64 }) physical_network!: string;
  @Column('int', { nullable: true }) minimum!: number | null;
  @Column('int', { nullable: true }) maximum!: number | null;
  @Column('bigint') standard_attr_id!: number;
}

@Entity('ml2_flat_allocations')
export class FlatAllocationRow {
  @PrimaryColumn('varchar', { length: 64 }) physical_network!: string;
}

@Entity('ml2_vlan_allocations')
export class VlanAllocationRow {
  @PrimaryColumn('varchar', { length: 64 }) physical_network!: string;
  @PrimaryColumn('int') vlan_id!: number;
  @Column('boolean') allocated!: boolean;
}

@Entity('ml2_geneve_allocations')
export class GeneveAllocationRow {
  @PrimaryColumn('int') geneve_vni!: number;
  @Column('boolean') allocated!: boolean;
}

@Entity('ml2_vxlan_allocations')
export class VxlanAllocationRow {
  @PrimaryColumn('int') vxlan_vni!: number;
  @Column('boolean') allocated!: boolean;
}

@Entity('ml2_gre_allocations')
export class GreAllocationRow {
  @PrimaryColumn('int') gre_id!: number;
  @Column('boolean') allocated!: boolean;
}

@Entity('ml2_vxlan_endpoints')
export class VxlanEndpointRow {
  @PrimaryColumn('varchar', { length: 64 }) ip_address!: string;
  @Column('int') udp_port!: number;
  @Column('varchar', { length: 255, nullable: true }) host!: string | null;
}

@Entity('ml2_gre_endpoints')
export class GreEndpointRow {
  @PrimaryColumn('varchar', { length: 64 }) ip_address!: string;
  @Column('varchar', { length: 255, nullable: true }) host!: string | null;
}

@Entity('ml2_geneve_endpoints')
export class GeneveEndpointRow {
  @PrimaryColumn('varchar', { length: 64 }) ip_address!: string;
  @Column('varchar', { length: 255, nullable: true }) host!: string | null;
}

/** The source address of the frames that a host's distributed routers send to other hosts. */
@Entity('dvr_host_macs')
export class DvrHostMacRow {
  @PrimaryColumn('varchar', { length: 255 }) host!: string;
  @Column('varchar', { length: 32 }) mac_address!: string;
}
