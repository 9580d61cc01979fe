import { Column, Entity, PrimaryColumn } from 'typeorm';

/** Why a port's `binding:vif_type` is `binding_failed`. The row exists only for as long as that is so. */
@Entity('deuteron_binding_failures')
export class BindingFailureRow {
  @PrimaryColumn('varchar', { length: 36 }) port_id!: string;
  @Column('varchar', { length: 255 }) host!: string;
  @Column('text') reason!: string;
}
