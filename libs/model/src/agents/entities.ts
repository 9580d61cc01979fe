import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('agents')
export class AgentRow {
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 255 }) agent_type!: string;
  @Column('varchar', { length: 255 }) binary!: string;
  @Column('varchar', { length: 255 }) topic!: string;
  @Column('varchar', { length: 255 }) host!: string;
  @Column('boolean') admin_state_up!: boolean;
  @Column('datetime') created_at!: string;
  @Column('datetime') started_at!: string;
  @Column('datetime') heartbeat_timestamp!: string;
  @Column('varchar', { length: 255, nullable: true }) description!: string | null;
  @Column('varchar', { length: 4095 }) configurations!: string;
  @Column('int') load!: number;
  @Column('varchar', { length: 255, nullable: true }) availability_zone!: string | null;
  @Column('varchar', { length: 8191, nullable: true }) resource_versions!: string | null;
  @Column('boolean', { nullable: true }) resources_synced!: boolean | null;
}

@Entity('networkdhcpagentbindings')
export class DhcpAgentBindingRow {
  @PrimaryColumn('varchar', { length: 36 }) network_id!: string;
  @PrimaryColumn('varchar', { length: 36 }) dhcp_agent_id!: string;
  @Column('int') binding_index!: number;
}

/** A running process of a control service. `heartbeat` is a JSON object. */
@Entity('deuteron_services')
export class ServiceRow {
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('longtext') heartbeat!: string;
  @Column('datetime', { precision: 6 }) started_at!: string;
  @Column('datetime', { precision: 6 }) seen_at!: string;
}
