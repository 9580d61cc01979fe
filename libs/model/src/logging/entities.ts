import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('logs')
export class LogRow {
  @Column('varchar', { length: 255, nullable: true }) project_id!: string | null;
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('bigint') standard_attr_id!: number;
  @Column('varchar', { length: 255, nullable: true }) name!: string | null;
  @Column('varchar', { length: 36 }) resource_type!: string;
  @Column('varchar', { length: 36, nullable: true }) resource_id!: string | null;
  @Column('varchar', { length: 36, nullable: true }) target_id!: string | null;
  @Column('varchar', { length: 255 }) event!: string;
  @Column('boolean', { nullable: true }) enabled!: boolean | null;
}
