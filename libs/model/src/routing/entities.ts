import { Column, Entity, PrimaryColumn } from 'typeorm';
import { RecordedAs } from '../objects/changes.js';

declare module '../objects/changes.js' {
  interface ChangeKinds {
    router: true;
    floatingip: true;
  }
}

@Entity('routers')
@RecordedAs('router')
export class RouterRow {
  @Column('varchar', { length: 255, nullable: true }) project_id!: string | null;
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 255, nullable: true }) name!: string | null;
  @Column('varchar', { length: 16, nullable: true }) status!: string | null;
  @Column('boolean', { nullable: true }) admin_state_up!: boolean | null;
  @Column('varchar', { length: 36, nullable: true }) gw_port_id!: string | null;
  @Column('boolean') enable_snat!: boolean;
  @Column('bigint') standard_attr_id!: number;
  @Column('varchar', { length: 36, nullable: true }) flavor_id!: string | null;
}

@Entity('routerports')
export class RouterPortRow {
  @PrimaryColumn('varchar', { length: 36 }) router_id!: string;
  @PrimaryColumn('varchar', { length: 36 }) port_id!: string;
  @Column('varchar', { length: 255, nullable: true }) port_type!: string | null;
}

@Entity('routerroutes')
export class RouterRouteRow {
  @PrimaryColumn('varchar', { length: 64 }) destination!: string;
  @PrimaryColumn('varchar', { length: 64 }) nexthop!: string;
  @PrimaryColumn('varchar', { length: 36 }) router_id!: string;
}

@Entity('router_extra_attributes')
export class RouterExtrasRow {
  @PrimaryColumn('varchar', { length: 36 }) router_id!: string;
  @Column('boolean') distributed!: boolean;
  @Column('boolean') service_router!: boolean;
  @Column('boolean') ha!: boolean;
  @Column('int', { nullable: true }) ha_vr_id!: number | null;
  @Column('varchar', { length: 255, nullable: true }) availability_zone_hints!: string | null;
  @Column('boolean') enable_default_route_ecmp!: boolean;
  @Column('boolean') enable_default_route_bfd!: boolean;
}

@Entity('floatingips')
@RecordedAs('floatingip')
export class FloatingIpRow {
  @Column('varchar', { length: 255, nullable: true }) project_id!: string | null;
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 64 }) floating_ip_address!: string;
  @Column('varchar', { length: 36 }) floating_network_id!: string;
  @Column('varchar', { length: 36 }) floating_port_id!: string;
  @Column('varchar', { length: 36, nullable: true }) fixed_port_id!: string | null;
  @Column('varchar', { length: 64, nullable: true }) fixed_ip_address!: string | null;
  @Column('varchar', { length: 36, nullable: true }) router_id!: string | null;
  @Column('varchar', { length: 36, nullable: true }) last_known_router_id!: string | null;
  @Column('varchar', { length: 16, nullable: true }) status!: string | null;
  @Column('bigint') standard_attr_id!: number;
}

@Entity('floatingipdnses')
export class FloatingIpDnsRow {
  @PrimaryColumn('varchar', { length: 36 }) floatingip_id!: string;
  @Column('varchar', { length: 255 }) dns_name!: string;
  @Column('varchar', { length: 255 }) dns_domain!: string;
  @Column('varchar', { length: 255 }) published_dns_name!: string;
  @Column('varchar', { length: 255 }) published_dns_domain!: string;
}

@Entity('portforwardings')
export class PortForwardingRow {
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 36 }) floatingip_id!: string;
  @Column('varchar', { length: 36 }) internal_neutron_port_id!: string;
  @Column('varchar', { length: 40 }) protocol!: string;
  @Column('bigint') standard_attr_id!: number;
  @Column('varchar', { length: 64 }) internal_ip_address!: string;
  @Column('int') internal_port_start!: number;
  @Column('int') internal_port_end!: number;
  @Column('int') external_port_start!: number;
  @Column('int') external_port_end!: number;
}

@Entity('auto_allocated_topologies')
export class AutoAllocatedTopologyRow {
  @PrimaryColumn('varchar', { length: 255 }) project_id!: string;
  @Column('varchar', { length: 36 }) network_id!: string;
  @Column('varchar', { length: 36, nullable: true }) router_id!: string | null;
}

/** For a distributed router, this names only the host that translates its source addresses. */
@Entity('routerl3agentbindings')
export class L3AgentBindingRow {
  @PrimaryColumn('varchar', { length: 36 }) router_id!: string;
  @PrimaryColumn('varchar', { length: 36 }) l3_agent_id!: string;
  @Column('int') binding_index!: number;
}

/** The hidden network on which a project's routers speak VRRP. */
@Entity('ha_router_networks')
export class VrrpNetworkRow {
  @PrimaryColumn('varchar', { length: 255 }) project_id!: string;
  @PrimaryColumn('varchar', { length: 36 }) network_id!: string;
}

@Entity('ha_router_vrid_allocations')
export class VridRow {
  @PrimaryColumn('varchar', { length: 36 }) network_id!: string;
  @PrimaryColumn('int') vr_id!: number;
}

export type VrrpState = 'active' | 'standby' | 'unknown';

/** The VRRP port of a router on one of its hosts, and what that host last reported. */
@Entity('ha_router_agent_port_bindings')
export class VrrpBindingRow {
  @PrimaryColumn('varchar', { length: 36 }) port_id!: string;
  @Column('varchar', { length: 36 }) router_id!: string;
  @Column('varchar', { length: 36, nullable: true }) l3_agent_id!: string | null;
  @Column('enum', { enumName: 'l3_ha_states', nullable: true }) state!: VrrpState | null;
}

/** Marks that an L3 agent has a gateway port of its own on an external network. */
@Entity('dvr_fip_gateway_port_network')
export class AgentGatewayRow {
  @PrimaryColumn('varchar', { length: 36 }) network_id!: string;
  @PrimaryColumn('varchar', { length: 36 }) agent_id!: string;
}
