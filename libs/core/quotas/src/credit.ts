import { QuotaUsageRow } from '@deuteron/model';
import { LostRace, sql, type Sql, type Transaction } from '@deuteron/platform/database';
import { LIMITED, type QuotaResource } from './resources.js';

/** With less room than this there is no credit, and every create counts. */
const LEAST_ROOM = 32;
const LIFETIME_SECONDS = 30;

/**
 * What a project may still create before its objects have to be counted again.
 *
 * A count costs as much as the project is large, and makes its other creates wait. So whoever counts sets part of the
 * free room aside, spread over a few rows, and later creates each draw on one of them. Deletes give nothing back,
 * which only brings the next count forward. Credit covers half of the room and soon expires, because some objects
 * appear without asking: the ports that the server makes for itself, and all that Neutron made on this database.
 */
export class Credit {
  readonly #rows: Sql;
  readonly #stripes: number;

  constructor(
    private readonly tx: Transaction,
    private readonly resource: QuotaResource,
    private readonly projectId: string,
  ) {
    this.#rows = sql`project_id = ${projectId} AND resource = ${resource}`;
    this.#stripes = LIMITED[resource].stripes ?? 1;
  }

  /** Whether there was enough. Credit that was granted under another default limit is void. */
  async draw(amount: number, defaultLimit: number): Promise<boolean> {
    const enough = this.#covering(amount, defaultLimit);
    // The row is picked without a lock: holding an empty one would deadlock with the next `freeze`.
    const [picked, drawn] = await Promise.all([
      this.tx.row<{ stripe: number | null }>(
        sql`SELECT @stripe := (SELECT stripe FROM deuteron_quota_credits WHERE ${enough} ORDER BY RAND() LIMIT 1) AS stripe`,
      ),
      this.tx.execute(
        sql`UPDATE deuteron_quota_credits SET remaining = remaining - ${amount} WHERE stripe = @stripe AND ${enough}`,
      ),
    ]);
    // InnoDB keeps the lock of a row that it had to wait for, even one that is empty by then.
    if (drawn === 0 && picked?.stripe !== null) throw new LostRace('another create used up the credit');
    return drawn > 0;
  }

  /**
   * Waits for this create's turn to count. All that were under way when the credit ran out queue here. If one ahead has
   * granted more, this one starts again and draws on it, where a count of its own would withdraw it from the others.
   */
  async queueToCount(amount: number, defaultLimit: number): Promise<void> {
    const { tx, projectId, resource } = this;
    const [, renewed] = await Promise.all([
      tx.execute(sql`
        INSERT INTO deuteron_quota_credits (project_id, resource, stripe) VALUES (${projectId}, ${resource}, 0)
        ON DUPLICATE KEY UPDATE turn = turn`),
      tx.row(sql`SELECT 1 FROM deuteron_quota_credits WHERE ${this.#covering(amount, defaultLimit)} LIMIT 1`),
    ]);
    if (renewed) throw new LostRace('another create renewed the credit');
  }

  /** Withdraws all credit, waits for the creates under way and holds off new ones, so that a count is exact. */
  async freeze(): Promise<void> {
    const { tx, projectId, resource } = this;
    const rows = Array.from({ length: this.#stripes }, (_, stripe) => sql`(${projectId}, ${resource}, ${stripe})`);
    await Promise.all([
      tx.execute(sql`
        INSERT INTO deuteron_quota_credits (project_id, resource, stripe) VALUES ${rows}
        ON DUPLICATE KEY UPDATE turn = turn + 1, remaining = 0`),
      // Neutron must not trust its old tally if it gets the database back.
      tx.update(QuotaUsageRow, { project_id: projectId, resource }, { dirty: true }),
    ]);
  }

  /** Follows a `freeze` and a count that left this much room. */
  async grant(room: number, defaultLimit: number): Promise<void> {
    if (room < LEAST_ROOM) return;
    await this.tx.execute(sql`
      UPDATE deuteron_quota_credits
      SET remaining = ${Math.floor(room / 2 / this.#stripes)}, default_limit = ${defaultLimit},
        expires_at = NOW() + INTERVAL ${LIFETIME_SECONDS} SECOND
      WHERE ${this.#rows}`);
  }

  #covering(amount: number, defaultLimit: number): Sql {
    return sql`${this.#rows} AND remaining >= ${amount} AND default_limit = ${defaultLimit} AND expires_at > NOW()`;
  }
}
