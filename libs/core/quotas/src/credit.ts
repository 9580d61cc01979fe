import { selectFrom, selectNoFrom } from '@deuteron/model';
import { Lock, LostRace, precompiled, sql, type Sql, type Transaction } from '@deuteron/platform/database';
import { allNamed } from '@deuteron/platform/runtime';
import type { LimitedResource } from './resources.js';

/** With less room than this there is no credit, and every create counts. */
const LEAST_ROOM = 32;
const LIFETIME_SECONDS = 30;

const pickStripe = precompiled((enough: Sql<boolean>) => {
  const any = selectFrom('deuteron_quota_credits')
    .select('stripe')
    .where(enough)
    .orderBy(sql`RAND()`)
    .limit(1);
  return selectNoFrom(sql<number | null>`@stripe := ${any}`.as('stripe'));
});

/**
 * What a project may still create before its objects have to be counted again.
 *
 * A count costs as much as the project is large, and makes its other creates wait. So whoever counts sets part of the
 * free room aside, spread over a few rows, and later creates each draw on one of them. Deletes give nothing back,
 * which only brings the next count forward. Credit covers half of the room and soon expires, because some objects
 * appear without asking: the ports that the server makes for itself, and all that Neutron made on this database.
 */
export class Credit {
  readonly #rows: Sql<boolean>;

  constructor(
    private readonly tx: Transaction,
    private readonly resource: LimitedResource,
    private readonly projectId: string,
  ) {
    this.#rows = sql`project_id = BINARY ${projectId} AND resource = ${resource.name}`;
  }

  /** Whether there was enough. Credit that was granted under another default limit is void. */
  async draw(amount: number): Promise<boolean> {
    const enough = this.#covering(amount);
    // The row is picked without a lock: holding an empty one would deadlock with the next `freeze`. The two statements
    // are sent in this order, and the second reads the variable that the first sets.
    const { picked, drawn } = await this.tx.waitingFor([`credit:${this.resource.name}:${this.projectId}`], () =>
      allNamed({
        picked: this.tx.row(pickStripe(enough)),
        drawn: this.tx.execute(
          sql`UPDATE deuteron_quota_credits SET remaining = remaining - ${amount} WHERE stripe = @stripe AND ${enough}`,
        ),
      }),
    );
    // InnoDB keeps the lock of a row that it had to wait for, even one that is empty by then.
    if (drawn === 0 && picked?.stripe !== null) throw new LostRace('another create used up the credit');
    return drawn > 0;
  }

  /**
   * Waits for this create's turn to count. All that were under way when the credit ran out queue here. If one ahead has
   * granted more, this one starts again and draws on it, where a count of its own would withdraw it from the others.
   */
  async queueToCount(amount: number): Promise<void> {
    const { tx, projectId, resource } = this;
    const firstStripe = new Lock(
      () => [
        sql`
        INSERT INTO deuteron_quota_credits (project_id, resource, stripe) VALUES (${projectId}, ${resource.name}, 0)
        ON DUPLICATE KEY UPDATE turn = turn`,
      ],
      [`count:${resource.name}:${projectId}`],
    );
    const renewed = await tx.lock(firstStripe, () =>
      tx.row(selectFrom('deuteron_quota_credits').select('stripe').where(this.#covering(amount)).limit(1)),
    );
    if (renewed) throw new LostRace('another create renewed the credit');
  }

  /** Withdraws all credit, waits for the creates under way and holds off new ones, so that a count is exact. */
  freeze(): Lock {
    const { projectId, resource } = this;
    const rows = Array.from(
      { length: resource.stripes },
      (_, stripe) => sql`(${projectId}, ${resource.name}, ${stripe})`,
    );
    return new Lock(() => [
      sql`
        INSERT INTO deuteron_quota_credits (project_id, resource, stripe) VALUES ${rows}
        ON DUPLICATE KEY UPDATE turn = turn + 1, remaining = 0`,
      // Neutron must not trust its old tally if it gets the database back.
      sql`UPDATE quotausages SET dirty = TRUE WHERE ${this.#rows}`,
    ]);
  }

  /** Follows a `freeze` and a count that left this much room. */
  async grant(room: number): Promise<void> {
    if (room < LEAST_ROOM) return;
    const { stripes, defaultLimit } = this.resource;
    await this.tx.execute(sql`
      UPDATE deuteron_quota_credits
      SET remaining = ${Math.floor(room / 2 / stripes)}, default_limit = ${defaultLimit},
        expires_at = NOW() + INTERVAL ${LIFETIME_SECONDS} SECOND
      WHERE ${this.#rows}`);
  }

  #covering(amount: number): Sql<boolean> {
    const { defaultLimit } = this.resource;
    return sql`${this.#rows} AND remaining >= ${amount} AND default_limit = ${defaultLimit} AND expires_at > NOW()`;
  }
}
