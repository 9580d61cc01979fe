import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('ikepolicies')
export class IkePolicyRow {
  @Column('varchar', { length: 255, nullable: true }) project_id!: string | null;
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 255, nullable: true }) name!: string | null;
  @Column('varchar', { length: 255, nullable: true }) description!: string | null;
  @Column('enum', { enumName: 'auth_algorithm' }) auth_algorithm!:
    'sha256' | 'sha384' | 'sha512' | 'aes-xcbc' | 'aes-cmac';
  @Column('enum', { enumName: 'encryption_algorithm' }) encryption_algorithm!:
    | 'aes-128'
    | 'aes-192'
    | 'aes-256'
    | 'aes-128-ctr'
    | 'aes-192-ctr'
    | 'aes-256-ctr'
    | 'aes-128-ccm-8'
    | 'aes-192-ccm-8'
    | 'aes-256-ccm-8'
    | 'aes-128-ccm-12'
    | 'aes-192-ccm-12'
    | 'aes-256-ccm-12'
    | 'aes-128-ccm-16'
    | 'aes-192-ccm-16'
    | 'aes-256-ccm-16'
    | 'aes-128-gcm-8'
    | 'aes-192-gcm-8'
    | 'aes-256-gcm-8'
    | 'aes-128-gcm-12'
    | 'aes-192-gcm-12'
    | 'aes-256-gcm-12'
    | 'aes-128-gcm-16'
    | 'aes-192-gcm-16'
    | 'aes-256-gcm-16';
  @Column('enum', { enumName: 'phase1_negotiation_mode' }) phase1_negotiation_mode!: 'main' | 'aggressive';
  @Column('enum', { enumName: 'lifetime_units' }) lifetime_units!: 'seconds' | 'kilobytes';
  @Column('int') lifetime_value!: number;
  @Column('enum', { enumName: 'ike_version' }) ike_version!: 'v1' | 'v2';
  @Column('enum', { enumName: 'pfs' }) pfs!:
    | 'group2'
    | 'group5'
    | 'group14'
    | 'group15'
    | 'group16'
    | 'group17'
    | 'group18'
    | 'group19'
    | 'group20'
    | 'group21'
    | 'group22'
    | 'group23'
    | 'group24'
    | 'group25'
    | 'group26'
    | 'group27'
    | 'group28'
    | 'group29'
    | 'group30'
    | 'group31';
}

@Entity('ipsecpolicies')
export class IpsecPolicyRow {
  @Column('varchar', { length: 255, nullable: true }) project_id!: string | null;
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 255, nullable: true }) name!: string | null;
  @Column('varchar', { length: 255, nullable: true }) description!: string | null;
  @Column('enum', { enumName: 'transform_protocol' }) transform_protocol!: 'esp' | 'ah' | 'ah-esp';
  @Column('enum', { enumName: 'auth_algorithm' }) auth_algorithm!:
    'sha256' | 'sha384' | 'sha512' | 'aes-xcbc' | 'aes-cmac';
  @Column('enum', { enumName: 'encryption_algorithm' }) encryption_algorithm!:
    | 'aes-128'
    | 'aes-192'
    | 'aes-256'
    | 'aes-128-ctr'
    | 'aes-192-ctr'
    | 'aes-256-ctr'
    | 'aes-128-ccm-8'
    | 'aes-192-ccm-8'
    | 'aes-256-ccm-8'
    | 'aes-128-ccm-12'
    | 'aes-192-ccm-12'
    | 'aes-256-ccm-12'
    | 'aes-128-ccm-16'
    | 'aes-192-ccm-16'
    | 'aes-256-ccm-16'
    | 'aes-128-gcm-8'
    | 'aes-192-gcm-8'
    | 'aes-256-gcm-8'
    | 'aes-128-gcm-12'
    | 'aes-192-gcm-12'
    | 'aes-256-gcm-12'
    | 'aes-128-gcm-16'
    | 'aes-192-gcm-16'
    | 'aes-256-gcm-16';
  @Column('enum', { enumName: 'encapsulation_mode' }) encapsulation_mode!: 'tunnel' | 'transport';
  @Column('enum', { enumName: 'lifetime_units' }) lifetime_units!: 'seconds' | 'kilobytes';
  @Column('int') lifetime_value!: number;
  @Column('enum', { enumName: 'pfs' }) pfs!:
    | 'group2'
    | 'group5'
    | 'group14'
    | 'group15'
    | 'group16'
    | 'group17'
    | 'group18'
    | 'group19'
    | 'group20'
    | 'group21'
    | 'group22'
    | 'group23'
    | 'group24'
    | 'group25'
    | 'group26'
    | 'group27'
    | 'group28'
    | 'group29'
    | 'group30'
    | 'group31';
}

@Entity('vpn_endpoint_groups')
export class EndpointGroupRow {
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 255, nullable: true }) project_id!: string | null;
  @Column('varchar', { length: 255, nullable: true }) name!: string | null;
  @Column('varchar', { length: 255, nullable: true }) description!: string | null;
  @Column('enum', { enumName: 'endpoint_type' }) endpoint_type!: 'subnet' | 'cidr' | 'vlan' | 'network' | 'router';
}

@Entity('vpn_endpoints')
export class EndpointRow {
  @PrimaryColumn('varchar', { length: 255 }) endpoint!: string;
  @PrimaryColumn('varchar', { length: 36 }) endpoint_group_id!: string;
}

@Entity('vpnservices')
export class VpnServiceRow {
  @Column('varchar', { length: 255, nullable: true }) project_id!: string | null;
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 255, nullable: true }) name!: string | null;
  @Column('varchar', { length: 255, nullable: true }) description!: string | null;
  @Column('varchar', { length: 16 }) status!: string;
  @Column('boolean') admin_state_up!: boolean;
  @Column('varchar', { length: 36, nullable: true }) subnet_id!: string | null;
  @Column('varchar', { length: 36 }) router_id!: string;
  @Column('varchar', { length: 16, nullable: true }) external_v4_ip!: string | null;
  @Column('varchar', { length: 64, nullable: true }) external_v6_ip!: string | null;
  @Column('varchar', { length: 36, nullable: true }) flavor_id!: string | null;
}

@Entity('ipsec_site_connections')
export class SiteConnectionRow {
  @Column('varchar', { length: 255, nullable: true }) project_id!: string | null;
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 255, nullable: true }) name!: string | null;
  @Column('varchar', { length: 255, nullable: true }) description!: string | null;
  @Column('varchar', { length: 255 }) peer_address!: string;
  @Column('varchar', { length: 255 }) peer_id!: string;
  @Column('varchar', { length: 8 }) route_mode!: string;
  @Column('int') mtu!: number;
  @Column('enum', { enumName: 'initiator' }) initiator!: 'bi-directional' | 'response-only';
  @Column('varchar', { length: 16 }) auth_mode!: string;
  @Column('varchar', { length: 255 }) psk!: string;
  @Column('enum', { enumName: 'dpd_action' }) dpd_action!:
    'hold' | 'clear' | 'restart' | 'disabled' | 'restart-by-peer';
  @Column('int') dpd_interval!: number;
  @Column('int') dpd_timeout!: number;
  @Column('varchar', { length: 16 }) status!: string;
  @Column('boolean') admin_state_up!: boolean;
  @Column('varchar', { length: 36 }) vpnservice_id!: string;
  @Column('varchar', { length: 36 }) ipsecpolicy_id!: string;
  @Column('varchar', { length: 36 }) ikepolicy_id!: string;
  @Column('varchar', { length: 36, nullable: true }) local_ep_group_id!: string | null;
  @Column('varchar', { length: 36, nullable: true }) peer_ep_group_id!: string | null;
  @Column('varchar', { length: 255, nullable: true }) local_id!: string | null;
}

@Entity('ipsecpeercidrs')
export class PeerCidrRow {
  @PrimaryColumn('varchar', { length: 32 }) cidr!: string;
  @PrimaryColumn('varchar', { length: 36 }) ipsec_site_connection_id!: string;
}

@Entity('vpn_ext_gws')
export class VpnGatewayRow {
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 255, nullable: true }) project_id!: string | null;
  @Column('varchar', { length: 36 }) router_id!: string;
  @Column('varchar', { length: 16 }) status!: string;
  @Column('varchar', { length: 36, nullable: true }) gw_port_id!: string | null;
  @Column('varchar', { length: 36, nullable: true }) transit_port_id!: string | null;
  @Column('varchar', { length: 36, nullable: true }) transit_network_id!: string | null;
  @Column('varchar', { length: 36, nullable: true }) transit_subnet_id!: string | null;
}

@Entity('routervpnagentbindings')
export class VpnAgentBindingRow {
  @PrimaryColumn('varchar', { length: 36 }) router_id!: string;
  @PrimaryColumn('varchar', { length: 36 }) vpn_agent_id!: string;
}
