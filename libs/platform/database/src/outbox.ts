import { currentRequestId } from '@deuteron/platform/runtime';
import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';
import { createQueryBuilder } from './query-builder.js';
import { sql } from './sql.js';
import type { Transaction } from './transaction.js';

/** What one transaction left for one destination. `items` is a JSON array. */
@Entity('deuteron_outbox')
export class OutboxRow {
  @PrimaryGeneratedColumn({ type: 'bigint' }) id!: number;
  @Column('varchar', { length: 64 }) destination!: string;
  @Column('longtext') items!: string;
  @Column('varchar', { length: 64, nullable: true }) request_id!: string | null;
  @Column('datetime', { precision: 6 }) created_at!: string;
  @Column('datetime', { precision: 6, nullable: true }) held_until!: string | null;
}

export const outboxQueries = createQueryBuilder<{ deuteron_outbox: OutboxRow }>();

/** A row's age in microseconds. */
export const OUTBOX_AGE = sql<number>`TIMESTAMPDIFF(MICROSECOND, created_at, NOW(6))`;

/** The name of a reader of the outbox, with the type of what it is sent. */
export class Destination<Item> {
  declare readonly item: Item;

  constructor(readonly name: string) {}
}

/** The id of the row that a transaction committed for each destination. */
export type Receipts = ReadonlyMap<Destination<unknown>, number>;

/** Collects what must follow a transaction, to be committed with it as one row per destination. */
export class Outbox {
  readonly #items = new Map<Destination<unknown>, Set<unknown>>();
  readonly #holds = new Map<Destination<unknown>, number>();

  /** A string that is added twice is kept once. */
  add<Item>(destination: Destination<Item>, ...items: NoInfer<Item>[]): void {
    for (const item of items) this.#items.set(destination, (this.#items.get(destination) ?? new Set()).add(item));
  }

  itemsFor<Item>(destination: Destination<Item>): Item[] {
    return [...(this.#items.get(destination) ?? [])] as Item[];
  }

  discard(destination: Destination<unknown>): void {
    this.#items.delete(destination);
  }

  /** Keeps the destination's row from its relay until it is released, or for `ms` should its committer die. */
  hold(destination: Destination<unknown>, ms: number): void {
    this.#holds.set(destination, ms);
  }

  /** Issues its statements, or throws, before it returns, so that a commit may follow in the same packet. */
  write(tx: Transaction): Promise<Receipts> {
    if (this.#items.size === 0) return Promise.resolve(new Map());
    const rows = [...this.#items].map(([destination, items]) => {
      const hold = this.#holds.get(destination);
      return {
        destination: destination.name,
        items: JSON.stringify([...items]),
        request_id: currentRequestId() ?? null,
        created_at: sql`NOW(6)`,
        held_until: hold === undefined ? null : sql`NOW(6) + INTERVAL ${hold * 1000} MICROSECOND`,
      };
    });
    return tx
      .insertNumbered(OutboxRow, rows)
      .then((ids) => new Map([...this.#items.keys()].map((destination, index) => [destination, ids[index] ?? 0])));
  }
}
