/** What Northbound has and SQL lost when it was restored from a backup. The translator writes both tables. */
import { Entity, PrimaryColumn } from 'typeorm';

/** An address that is live in Northbound without SQL's knowledge, and so is not handed out. */
@Entity('deuteron_held_addresses')
export class HeldAddressRow {
  @PrimaryColumn('varchar', { length: 36 }) ipam_subnet_id!: string;
  @PrimaryColumn('varchar', { length: 64 }) ip_address!: string;
}

/** A key whose rows were found newer than SQL. Updates raise SQL's revision, so that would not show for long. */
@Entity('deuteron_newer_keys')
export class NewerKeyRow {
  @PrimaryColumn('varchar', { length: 128 }) name!: string;
}
