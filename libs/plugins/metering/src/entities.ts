import { Column, Entity, PrimaryColumn } from 'typeorm';

declare module '@deuteron/model' {
  interface AgentEvents {
    /** About a metering label: it was created, or its rules have changed. */
    metering_label_changed: object;
    metering_label_deleted: { label: MeteringLabelRow };
  }
}

export const DIRECTIONS = ['ingress', 'egress'] as const;
export const PREFIXES = ['remote_ip_prefix', 'source_ip_prefix', 'destination_ip_prefix'] as const;

@Entity('meteringlabels')
export class MeteringLabelRow {
  @Column('varchar', { length: 255, nullable: true }) project_id!: string | null;
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 255, nullable: true }) name!: string | null;
  @Column('varchar', { length: 1024, nullable: true }) description!: string | null;
  /** It counts on every project's routers. Other projects still cannot see it. */
  @Column('boolean', { nullable: true }) shared!: boolean | null;
}

@Entity('meteringlabelrules')
export class MeteringRuleRow {
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('enum', { enum: DIRECTIONS, nullable: true }) direction!: (typeof DIRECTIONS)[number] | null;
  @Column('varchar', { length: 64, nullable: true }) remote_ip_prefix!: string | null;
  @Column('varchar', { length: 36 }) metering_label_id!: string;
  @Column('boolean', { nullable: true }) excluded!: boolean | null;
  @Column('varchar', { length: 64, nullable: true }) source_ip_prefix!: string | null;
  @Column('varchar', { length: 64, nullable: true }) destination_ip_prefix!: string | null;
}

export const ENTITIES = { meteringlabels: MeteringLabelRow, meteringlabelrules: MeteringRuleRow };
