import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('trunks')
export class TrunkRow {
  @Column('boolean') admin_state_up!: boolean;
  @Column('varchar', { length: 255, nullable: true }) project_id!: string | null;
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 255, nullable: true }) name!: string | null;
  @Column('varchar', { length: 36 }) port_id!: string;
  @Column('varchar', { length: 16 }) status!: string;
  @Column('bigint') standard_attr_id!: number;
}

@Entity('subports')
export class SubportRow {
  @PrimaryColumn('varchar', { length: 36 }) port_id!: string;
  @Column('varchar', { length: 36 }) trunk_id!: string;
  @Column('varchar', { length: 32 }) segmentation_type!: string;
  @Column('int') segmentation_id!: number;
}
