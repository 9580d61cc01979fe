/** What agent-liveness copies from Southbound, so that the API never needs OVN to bind a port or list agents. */
import { Column, Entity, PrimaryColumn } from 'typeorm';

export const OvnAgentType = {
  controller: 'OVN Controller agent',
  gateway: 'OVN Controller Gateway agent',
  metadata: 'OVN Metadata agent',
  neutron: 'OVN Neutron agent',
  vpn: 'VPN Agent',
} as const;
export type OvnAgentType = (typeof OvnAgentType)[keyof typeof OvnAgentType];

/** A chassis that is registered now. The `longtext` lists are JSON arrays of strings. */
@Entity('deuteron_chassis')
export class ChassisRow {
  @PrimaryColumn('varchar', { length: 255 }) name!: string;
  @Column('varchar', { length: 255 }) hostname!: string;
  @Column('boolean') alive!: boolean;
  @Column('boolean') is_gateway!: boolean;
  @Column('varchar', { length: 255 }) datapath_type!: string;
  @Column('varchar', { length: 255 }) bridge_name!: string;
  @Column('varchar', { length: 255, nullable: true }) card_serial_number!: string | null;
  /** As OVN has them: `public:br-ex,storage:br-storage`. */
  @Column('longtext') bridge_mappings!: string;
  @Column('longtext') physical_networks!: string;
  @Column('longtext') iface_types!: string;
  @Column('longtext') cms_options!: string;
  @Column('longtext') zones!: string;
}

/** The `acknowledged` of an agent that left Southbound along with its chassis, until it registers again. */
export const LEFT_WITH_CHASSIS = -1;

/** An agent that is or was registered on a chassis. One that leaves stays, dead, until an operator deletes it. */
@Entity('deuteron_ovn_agents')
export class OvnAgentRow {
  @PrimaryColumn('varchar', { length: 255 }) id!: string;
  @Column('varchar', { length: 255 }) chassis!: string;
  @Column('varchar', { length: 255 }) agent_type!: OvnAgentType;
  @Column('varchar', { length: 255 }) binary!: string;
  @Column('varchar', { length: 255 }) host!: string;
  @Column('boolean') alive!: boolean;
  /** The last `nb_cfg` that the agent answered, at `heartbeat_timestamp`. */
  @Column('bigint') acknowledged!: number;
  @Column('datetime') heartbeat_timestamp!: string;
  @Column('varchar', { length: 255 }) description!: string;
  @Column('varchar', { length: 255 }) availability_zone!: string;
  /** A JSON object, as in `agents`. */
  @Column('longtext') configurations!: string;
}

/** A row here means that Southbound has been read, so an empty projection really means that there is no chassis. */
@Entity('deuteron_projections')
export class ProjectionRow {
  @PrimaryColumn('varchar', { length: 64 }) name!: string;
}

export const CHASSIS_PROJECTION: ProjectionRow = { name: 'chassis' };
