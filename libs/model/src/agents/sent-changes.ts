import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';

/** A batch of changes that Neutron's agents were lately sent. `items` is a JSON array, as in the outbox. */
@Entity('deuteron_sent_changes')
export class SentChangesRow {
  @PrimaryGeneratedColumn({ type: 'bigint' }) id!: number;
  @Column('longtext') items!: string;
  @Column('datetime', { precision: 6 }) sent_at!: string;
}
