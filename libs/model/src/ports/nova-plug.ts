import { Column, Entity, PrimaryColumn } from 'typeorm';

/**
 * Nova was last told that this server's port is plugged on `host` and, during a live migration, on `destination` too.
 * If it is emptied, Nova is presumed to know of the ports that are ACTIVE.
 */
@Entity('deuteron_nova_plugs')
export class NovaPlugRow {
  @PrimaryColumn('varchar', { length: 36 }) port_id!: string;
  @Column('varchar', { length: 36 }) server_uuid!: string;
  @Column('varchar', { length: 255 }) host!: string;
  @Column('text', { nullable: true }) destination!: string | null;
}
