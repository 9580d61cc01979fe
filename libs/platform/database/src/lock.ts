import type { Sql } from './sql.js';
import type { Transaction } from './transaction.js';

/**
 * What to lock. It does nothing until `Transaction.lock` takes it. `statementsFor` returns at once, so the statements
 * are always sent before the reads that depend on them.
 */
export class Lock {
  constructor(
    readonly statementsFor: (tx: Transaction) => readonly Sql[],
    /** A name for each row that it may have to wait for, by which the transactions that want one row are queued. */
    readonly rows: readonly string[] = [],
  ) {}
}

export type Locking = Lock | readonly Lock[];
