import { Entity, PrimaryColumn } from 'typeorm';

/**
 * Stands in for the index that `portdnses` lacks: the ports of a network, by the first label of their `dns_name`.
 * Readers check each row against `portdnses`, so one that is left over does no harm.
 */
@Entity('deuteron_port_labels')
export class PortLabelRow {
  @PrimaryColumn('varchar', { length: 36 }) network_id!: string;
  @PrimaryColumn('varchar', { length: 255 }) label!: string;
  @PrimaryColumn('varchar', { length: 36 }) port_id!: string;
}
