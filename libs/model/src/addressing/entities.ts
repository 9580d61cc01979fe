import { Column, Entity, PrimaryColumn } from 'typeorm';
import { RecordedAs } from '../objects/changes.js';

@Entity('subnets')
@RecordedAs('subnet')
export class SubnetRow {
  @Column('varchar', { length: 255, nullable: true }) project_id!: string | null;
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 255, nullable: true }) name!: string | null;
  @Column('varchar', { length: 36 }) network_id!: string;
  @Column('int') ip_version!: number;
  @Column('varchar', { length: 64 }) cidr!: string;
  @Column('varchar', { length: 64, nullable: true }) gateway_ip!: string | null;
  @Column('boolean', { nullable: true }) enable_dhcp!: boolean | null;
  @Column('enum', { enumName: 'ipv6_ra_mode', nullable: true }) ipv6_ra_mode!:
    'slaac' | 'dhcpv6-stateful' | 'dhcpv6-stateless' | null;
  @Column('enum', { enumName: 'ipv6_address_mode', nullable: true }) ipv6_address_mode!:
    'slaac' | 'dhcpv6-stateful' | 'dhcpv6-stateless' | null;
  @Column('varchar', { length: 36, nullable: true }) subnetpool_id!: string | null;
  @Column('bigint') standard_attr_id!: number;
  @Column('varchar', { length: 36, nullable: true }) segment_id!: string | null;
}

@Entity('ipallocationpools')
export class AllocationPoolRow {
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 36, nullable: true }) subnet_id!: string | null;
  @Column('varchar', { length: 64 }) first_ip!: string;
  @Column('varchar', { length: 64 }) last_ip!: string;
}

@Entity('ipallocations')
export class IpAllocationRow {
  @Column('varchar', { length: 36, nullable: true }) port_id!: string | null;
  @PrimaryColumn('varchar', { length: 64 }) ip_address!: string;
  @PrimaryColumn('varchar', { length: 36 }) subnet_id!: string;
  @PrimaryColumn('varchar', { length: 36 }) network_id!: string;
}

@Entity('dnsnameservers')
export class NameserverRow {
  @PrimaryColumn('varchar', { length: 128 }) address!: string;
  @PrimaryColumn('varchar', { length: 36 }) subnet_id!: string;
  @Column('int') order!: number;
}

@Entity('subnetroutes')
export class SubnetRouteRow {
  @PrimaryColumn('varchar', { length: 64 }) destination!: string;
  @PrimaryColumn('varchar', { length: 64 }) nexthop!: string;
  @PrimaryColumn('varchar', { length: 36 }) subnet_id!: string;
}

@Entity('subnet_service_types')
export class SubnetServiceTypeRow {
  @PrimaryColumn('varchar', { length: 36 }) subnet_id!: string;
  @PrimaryColumn('varchar', { length: 255 }) service_type!: string;
}

@Entity('subnet_dns_publish_fixed_ips')
export class SubnetDnsPublicationRow {
  @PrimaryColumn('varchar', { length: 36 }) subnet_id!: string;
  @Column('boolean') dns_publish_fixed_ip!: boolean;
}

@Entity('network_subnet_lock')
export class NetworkSubnetLockRow {
  @PrimaryColumn('varchar', { length: 36 }) network_id!: string;
  @Column('varchar', { length: 36, nullable: true }) subnet_id!: string | null;
}

@Entity('ipamsubnets')
export class IpamSubnetRow {
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 36, nullable: true }) neutron_subnet_id!: string | null;
}

@Entity('ipamallocationpools')
export class IpamPoolRow {
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 36 }) ipam_subnet_id!: string;
  @Column('varchar', { length: 64 }) first_ip!: string;
  @Column('varchar', { length: 64 }) last_ip!: string;
}

@Entity('ipamallocations')
export class IpamAllocationRow {
  @PrimaryColumn('varchar', { length: 64 }) ip_address!: string;
  @Column('varchar', { length: 36, nullable: true }) status!: string | null;
  @PrimaryColumn('varchar', { length: 36 }) ipam_subnet_id!: string;
}

@Entity('subnetpools')
export class SubnetPoolRow {
  @Column('varchar', { length: 255, nullable: true }) project_id!: string | null;
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 255, nullable: true }) name!: string | null;
  @Column('int') ip_version!: number;
  @Column('int') default_prefixlen!: number;
  @Column('int') min_prefixlen!: number;
  @Column('int') max_prefixlen!: number;
  @Column('boolean') shared!: boolean;
  @Column('int', { nullable: true }) default_quota!: number | null;
  @Column('varchar', { length: 36 }) hash!: string;
  @Column('varchar', { length: 36, nullable: true }) address_scope_id!: string | null;
  @Column('boolean') is_default!: boolean;
  @Column('bigint') standard_attr_id!: number;
}

@Entity('subnetpoolprefixes')
export class SubnetPoolPrefixRow {
  @PrimaryColumn('varchar', { length: 64 }) cidr!: string;
  @PrimaryColumn('varchar', { length: 36 }) subnetpool_id!: string;
}

@Entity('subnetpoolrbacs')
export class SubnetPoolRbacRow {
  @Column('varchar', { length: 255, nullable: true }) project_id!: string | null;
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 255 }) target_project!: string;
  @Column('varchar', { length: 255 }) action!: string;
  @Column('varchar', { length: 36 }) object_id!: string;
}

@Entity('address_scopes')
export class AddressScopeRow {
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 255 }) name!: string;
  @Column('varchar', { length: 255, nullable: true }) project_id!: string | null;
  @Column('boolean') shared!: boolean;
  @Column('int') ip_version!: number;
}

@Entity('addressscoperbacs')
export class AddressScopeRbacRow {
  @Column('varchar', { length: 255, nullable: true }) project_id!: string | null;
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 255 }) target_project!: string;
  @Column('varchar', { length: 255 }) action!: string;
  @Column('varchar', { length: 36 }) object_id!: string;
}
