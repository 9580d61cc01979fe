import { queriesWith } from '@deuteron/model';
import { Column, Entity, PrimaryColumn } from 'typeorm';

/** As the port's server sees it: `IN` is what it receives. */
export const DIRECTIONS = ['IN', 'OUT', 'BOTH'] as const;
export type Direction = (typeof DIRECTIONS)[number];

export const MIRROR_TYPES = ['erspanv1', 'gre'] as const;

/** The status of a service or flow that was deleted, until its agent has removed it. */
export const PENDING_DELETE = 'PENDING_DELETE';

@Entity('tap_services')
export class TapServiceRow {
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 255, nullable: true }) project_id!: string | null;
  @Column('varchar', { length: 255, nullable: true }) name!: string | null;
  @Column('varchar', { length: 1024, nullable: true }) description!: string | null;
  @Column('varchar', { length: 36 }) port_id!: string;
  @Column('varchar', { length: 16 }) status!: string;
}

@Entity('tap_flows')
export class TapFlowRow {
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 255, nullable: true }) project_id!: string | null;
  @Column('varchar', { length: 255, nullable: true }) name!: string | null;
  @Column('varchar', { length: 1024, nullable: true }) description!: string | null;
  @Column('varchar', { length: 36 }) tap_service_id!: string;
  @Column('varchar', { length: 36 }) source_port!: string;
  @Column('enum', { enum: DIRECTIONS }) direction!: Direction;
  @Column('varchar', { length: 16 }) status!: string;
  @Column('varchar', { length: 1024, nullable: true }) vlan_filter!: string | null;
}

/** The VLAN that carries a service's copies between hosts. */
@Entity('tap_id_associations')
export class TapVlanRow {
  @Column('varchar', { length: 36, nullable: true }) tap_service_id!: string | null;
  @PrimaryColumn('int') taas_id!: number;
}

@Entity('tap_mirrors')
export class TapMirrorRow {
  @PrimaryColumn('varchar', { length: 36 }) id!: string;
  @Column('varchar', { length: 255, nullable: true }) project_id!: string | null;
  @Column('varchar', { length: 255, nullable: true }) name!: string | null;
  @Column('varchar', { length: 255, nullable: true }) description!: string | null;
  @Column('varchar', { length: 36 }) port_id!: string;
  /** JSON: a tunnel id for each direction, as a number or as digits. */
  @Column('varchar', { length: 255 }) directions!: string;
  @Column('varchar', { length: 64, nullable: true }) remote_ip!: string | null;
  @Column('enum', { enum: MIRROR_TYPES }) mirror_type!: (typeof MIRROR_TYPES)[number];
}

export const ENTITIES = {
  tap_flows: TapFlowRow,
  tap_id_associations: TapVlanRow,
  tap_mirrors: TapMirrorRow,
  tap_services: TapServiceRow,
};

export const { selectFrom } = queriesWith<typeof ENTITIES>();
