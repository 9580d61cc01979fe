import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('quotas')
export class QuotaRow {
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 255, nullable: true }) project_id!: string | null;
  @Column('varchar', { length: 255, nullable: true }) resource!: string | null;
  @Column('int', { nullable: true }) limit!: number | null;
}

@Entity('quotausages')
export class QuotaUsageRow {
  @PrimaryColumn('varchar', { length: 255 }) project_id!: string;
  @PrimaryColumn('varchar', { length: 255 }) resource!: string;
  @Column('boolean') dirty!: boolean;
  @Column('int') in_use!: number;
  @Column('int') reserved!: number;
}

/** Free quota that one create has counted, which later creates use up without counting again. */
@Entity('deuteron_quota_credits')
export class QuotaCreditRow {
  @PrimaryColumn('varchar', { length: 255 }) project_id!: string;
  @PrimaryColumn('varchar', { length: 64 }) resource!: string;
  @PrimaryColumn('smallint') stripe!: number;
  @Column('bigint') turn!: number;
  @Column('int') remaining!: number;
  @Column('int', { nullable: true }) default_limit!: number | null;
  @Column('datetime', { nullable: true }) expires_at!: string | null;
}
