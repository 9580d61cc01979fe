import { Column, Entity, PrimaryColumn } from 'typeorm';
import { RecordedAs } from '../objects/changes.js';

@Entity('ports')
@RecordedAs('port')
export class PortRow {
  @Column('varchar', { length: 255, nullable: true }) project_id!: string | null;
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 255, nullable: true }) name!: string | null;
  @Column('varchar', { length: 36 }) network_id!: string;
  @Column('varchar', { length: 32 }) mac_address!: string;
  @Column('boolean') admin_state_up!: boolean;
  @Column('varchar', { length: 16 }) status!: string;
  @Column('varchar', { length: 255 }) device_id!: string;
  @Column('varchar', { length: 255 }) device_owner!: string;
  @Column('bigint') standard_attr_id!: number;
  @Column('varchar', { length: 16, nullable: true }) ip_allocation!: string | null;
}

@Entity('ml2_port_bindings')
export class PortBindingRow {
  @PrimaryColumn('varchar', { length: 36 }) port_id!: string;
  @PrimaryColumn('varchar', { length: 255 }) host!: string;
  @Column('varchar', { length: 64 }) vif_type!: string;
  @Column('varchar', { length: 64 }) vnic_type!: string;
  @Column('varchar', { length: 4095 }) profile!: string;
  @Column('varchar', { length: 4095 }) vif_details!: string;
  @Column('varchar', { length: 16 }) status!: string;
}

/** A distributed router's interface has one of these for each host that runs the router. */
@Entity('ml2_distributed_port_bindings')
export class DistributedPortBindingRow {
  @PrimaryColumn('varchar', { length: 36 }) port_id!: string;
  @PrimaryColumn('varchar', { length: 255 }) host!: string;
  @Column('varchar', { length: 36, nullable: true }) router_id!: string | null;
  @Column('varchar', { length: 64 }) vif_type!: string;
  @Column('varchar', { length: 4095 }) vif_details!: string;
  @Column('varchar', { length: 64 }) vnic_type!: string;
  @Column('varchar', { length: 4095 }) profile!: string;
  @Column('varchar', { length: 16 }) status!: string;
}

@Entity('ml2_port_binding_levels')
export class PortBindingLevelRow {
  @PrimaryColumn('varchar', { length: 36 }) port_id!: string;
  @PrimaryColumn('varchar', { length: 255 }) host!: string;
  @PrimaryColumn('int') level!: number;
  @Column('varchar', { length: 64, nullable: true }) driver!: string | null;
  @Column('varchar', { length: 36, nullable: true }) segment_id!: string | null;
}

@Entity('portsecuritybindings')
export class PortSecurityRow {
  @PrimaryColumn('varchar', { length: 36 }) port_id!: string;
  @Column('boolean') port_security_enabled!: boolean;
}

@Entity('allowedaddresspairs')
export class AddressPairRow {
  @PrimaryColumn('varchar', { length: 36 }) port_id!: string;
  @PrimaryColumn('varchar', { length: 32 }) mac_address!: string;
  @PrimaryColumn('varchar', { length: 64 }) ip_address!: string;
}

@Entity('extradhcpopts')
export class ExtraDhcpOptionRow {
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 36 }) port_id!: string;
  @Column('varchar', { length: 64 }) opt_name!: string;
  @Column('varchar', { length: 255 }) opt_value!: string;
  @Column('int') ip_version!: number;
}

@Entity('portdnses')
export class PortDnsRow {
  @PrimaryColumn('varchar', { length: 36 }) port_id!: string;
  @Column('varchar', { length: 255 }) current_dns_name!: string;
  @Column('varchar', { length: 255 }) current_dns_domain!: string;
  @Column('varchar', { length: 255 }) previous_dns_name!: string;
  @Column('varchar', { length: 255 }) previous_dns_domain!: string;
  @Column('varchar', { length: 255 }) dns_name!: string;
  @Column('varchar', { length: 255 }) dns_domain!: string;
}

@Entity('portdataplanestatuses')
export class PortDataPlaneStatusRow {
  @PrimaryColumn('varchar', { length: 36 }) port_id!: string;
  @Column('varchar', { length: 16, nullable: true }) data_plane_status!: string | null;
}

@Entity('portnumaaffinitypolicies')
export class PortNumaPolicyRow {
  @PrimaryColumn('varchar', { length: 36 }) port_id!: string;
  @Column('enum', { enumName: 'numa_affinity_policy', nullable: true }) numa_affinity_policy!:
    'required' | 'preferred' | 'legacy' | 'socket' | null;
}

@Entity('portdeviceprofiles')
export class PortDeviceProfileRow {
  @PrimaryColumn('varchar', { length: 36 }) port_id!: string;
  @Column('varchar', { length: 255, nullable: true }) device_profile!: string | null;
}

@Entity('porthardwareoffloadtype')
export class PortOffloadTypeRow {
  @PrimaryColumn('varchar', { length: 36 }) port_id!: string;
  @Column('varchar', { length: 255, nullable: true }) hardware_offload_type!: string | null;
}

@Entity('porthints')
export class PortHintsRow {
  @PrimaryColumn('varchar', { length: 36 }) port_id!: string;
  @Column('varchar', { length: 4095 }) hints!: string;
}

export const PVLAN_TYPES = ['isolated', 'promiscuous', 'community'] as const;

/** A port's role in its network's private VLAN. */
@Entity('portpvlan')
export class PortPvlanRow {
  @PrimaryColumn('varchar', { length: 36 }) port_id!: string;
  @Column('enum', { enum: PVLAN_TYPES }) pvlan_type!: (typeof PVLAN_TYPES)[number];
  @Column('varchar', { length: 255, nullable: true }) pvlan_community!: string | null;
}

@Entity('porttrusted')
export class PortTrustedRow {
  @PrimaryColumn('varchar', { length: 36 }) port_id!: string;
  @Column('boolean', { nullable: true }) trusted!: boolean | null;
}

@Entity('portuplinkstatuspropagation')
export class PortUplinkPropagationRow {
  @PrimaryColumn('varchar', { length: 36 }) port_id!: string;
  @Column('boolean') propagate_uplink_status!: boolean;
}
