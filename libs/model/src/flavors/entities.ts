import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('flavors')
export class FlavorRow {
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 255, nullable: true }) name!: string | null;
  @Column('varchar', { length: 1024, nullable: true }) description!: string | null;
  @Column('boolean') enabled!: boolean;
  @Column('varchar', { length: 36, nullable: true }) service_type!: string | null;
}

@Entity('serviceprofiles')
export class ServiceProfileRow {
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 1024, nullable: true }) description!: string | null;
  @Column('varchar', { length: 1024 }) driver!: string;
  @Column('boolean') enabled!: boolean;
  @Column('varchar', { length: 4096, nullable: true }) metainfo!: string | null;
}

@Entity('flavorserviceprofilebindings')
export class FlavorProfileRow {
  @PrimaryColumn('varchar', { length: 36 }) service_profile_id!: string;
  @PrimaryColumn('varchar', { length: 36 }) flavor_id!: string;
}

@Entity('providerresourceassociations')
export class ProviderAssociationRow {
  @PrimaryColumn('varchar', { length: 255 }) provider_name!: string;
  @PrimaryColumn('varchar', { length: 36 }) resource_id!: string;
}
