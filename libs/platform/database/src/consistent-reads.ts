import type { Database } from './database.js';
import type { TypedQuery } from './query-builder.js';
import { Session } from './session.js';

/** After a read that needed a snapshot, this many begin with one. At worst, then, one read in so many starts twice. */
const SNAPSHOTS_IN_A_ROW = 100;

class NeedsSnapshot extends Error {}

class OneStatement extends Session {
  #used = false;

  constructor(session: Session) {
    super((session as OneStatement).pipeline);
  }

  override rows<Row>(statement: TypedQuery<Row>): Promise<Row[]> {
    if (this.#used) return Promise.reject(new NeedsSnapshot());
    this.#used = true;
    return super.rows(statement);
  }
}

/**
 * Runs reads of one kind, each of which sees the database at one moment. A single statement does so by itself, which
 * spares it the round trip that ends a snapshot. A read that goes on to a second statement starts again in a snapshot.
 */
export class ConsistentReads {
  #snapshotsToGo = 0;

  constructor(private readonly db: Pick<Database, 'autocommit' | 'snapshot'>) {}

  async run<T>(body: (session: Session) => Promise<T>): Promise<T> {
    if (this.#snapshotsToGo > 0) {
      this.#snapshotsToGo--;
      return this.db.snapshot(body);
    }
    try {
      return await this.db.autocommit((session) => body(new OneStatement(session)));
    } catch (error) {
      if (!(error instanceof NeedsSnapshot)) throw error;
      this.#snapshotsToGo = SNAPSHOTS_IN_A_ROW;
      return this.db.snapshot(body);
    }
  }
}
