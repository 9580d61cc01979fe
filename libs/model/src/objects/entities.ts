import { Column, Entity, PrimaryColumn, PrimaryGeneratedColumn } from 'typeorm';

@Entity('standardattributes')
export class StandardAttributesRow {
  @PrimaryGeneratedColumn({ type: 'bigint' }) id!: number;
  @Column('varchar', { length: 255 }) resource_type!: string;
  @Column('datetime', { nullable: true }) created_at!: string | null;
  @Column('datetime', { nullable: true }) updated_at!: string | null;
  @Column('varchar', { length: 255, nullable: true }) description!: string | null;
  @Column('bigint') revision_number!: number;
}

@Entity('tags')
export class TagRow {
  @PrimaryColumn('bigint') standard_attr_id!: number;
  @PrimaryColumn('varchar', { length: 255 }) tag!: string;
}

@Entity('provisioningblocks')
export class ProvisioningBlockRow {
  @PrimaryColumn('bigint') standard_attr_id!: number;
  @PrimaryColumn('varchar', { length: 255 }) entity!: string;
}

@Entity('ovn_revision_numbers')
export class OvnRevisionRow {
  @Column('bigint', { nullable: true }) standard_attr_id!: number | null;
  @PrimaryColumn('varchar', { length: 36 }) resource_uuid!: string;
  @PrimaryColumn('varchar', { length: 36 }) resource_type!: string;
  @Column('bigint') revision_number!: number;
  @Column('datetime') created_at!: string;
  @Column('timestamp', { nullable: true }) updated_at!: string | null;
}

@Entity('ovn_hash_ring')
export class OvnHashRingRow {
  @PrimaryColumn('varchar', { length: 36 }) node_uuid!: string;
  @PrimaryColumn('varchar', { length: 256 }) group_name!: string;
  @Column('varchar', { length: 256 }) hostname!: string;
  @Column('datetime') created_at!: string;
  @Column('datetime') updated_at!: string;
}

/** A row to change, for a rule that has no object to lock. */
@Entity('deuteron_guards')
export class GuardRow {
  @PrimaryColumn('varchar', { length: 512 }) name!: string;
  @Column('bigint') turn!: number;
}
