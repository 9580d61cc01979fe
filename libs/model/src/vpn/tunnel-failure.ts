import { Column, Entity, PrimaryColumn } from 'typeorm';

/** Why an IPsec site connection is down, as its agent last reported. */
@Entity('deuteron_tunnel_failures')
export class TunnelFailureRow {
  @PrimaryColumn('varchar', { length: 36 }) connection_id!: string;
  @Column('text') reason!: string;
}
