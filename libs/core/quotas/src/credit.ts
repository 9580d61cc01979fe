import { selectFrom, selectNoFrom } from '@deuteron/model';
import { Lock, LostRace, precompiled, sql, type Sql, type Transaction } from '@deuteron/platform/database';
import type { LimitedResource } from './resources.js';

/** With less room than this there is no credit, and every create counts. */
const LEAST_ROOM = 32;
const LIFETIME_SECONDS = 30;
/** A create belongs to a burst if the last count, or the end of the last credit, was no longer ago than this. */
const BURST_SECONDS = 10;

/** What a create finds before it takes any lock. */
export interface Standing {
  readonly limit: number;
  /** A row that has enough credit. It is picked without a lock: holding an empty one would deadlock with a `freeze`. */
  readonly stripe: number | null;
  readonly inBurst: boolean;
}

const standingQuery = precompiled(
  (projectId: Sql<string>, resource: Sql<string>, rows: Sql<boolean>, enough: Sql<boolean>) => {
    const stripes = selectFrom('deuteron_quota_credits').select('stripe');
    return selectNoFrom((eb) => [
      selectFrom('quotas')
        .select('limit')
        .where('project_id', '=', projectId)
        .where('resource', '=', resource)
        .limit(1)
        .as('own_limit'),
      stripes
        .where(enough)
        .orderBy(sql`RAND()`)
        .limit(1)
        .as('stripe'),
      eb
        .exists(stripes.where(rows).where(sql<boolean>`expires_at > NOW() - INTERVAL ${BURST_SECONDS} SECOND`))
        .as('in_burst'),
    ]);
  },
);

/**
 * What a project may still create before its objects have to be counted again.
 *
 * A count costs as much as the project is large, and makes its other creates wait. So whoever counts during a burst
 * sets part of the free room aside, spread over a few rows, and later creates each draw on one of them. Deletes give
 * nothing back, which only brings the next count forward. Credit covers half of the room and soon expires, because some
 * objects appear without asking: the ports that the server makes for itself, and all that Neutron made on this database.
 */
export class Credit {
  readonly #rows: Sql<boolean>;
  /** The name under which the creates that count are queued. */
  readonly #turn: string;

  constructor(
    private readonly tx: Transaction,
    private readonly resource: LimitedResource,
    private readonly projectId: string,
  ) {
    this.#rows = sql`project_id = BINARY ${projectId} AND resource = ${resource.name}`;
    this.#turn = `count:${resource.name}:${projectId}`;
  }

  /** Credit that was granted under another default limit is void. */
  async standing(amount: number): Promise<Standing> {
    const { name, defaultLimit } = this.resource;
    const row = await this.tx.row(standingQuery(this.projectId, name, this.#rows, this.#covering(amount)));
    return { limit: row?.own_limit ?? defaultLimit, stripe: row?.stripe ?? null, inBurst: Boolean(row?.in_burst) };
  }

  async draw(stripe: number, amount: number): Promise<void> {
    const drawn = await this.tx.waitingFor([`credit:${this.resource.name}:${this.projectId}`], () =>
      this.tx.execute(sql`
        UPDATE deuteron_quota_credits SET remaining = remaining - ${amount}
        WHERE stripe = ${stripe} AND ${this.#covering(amount)}`),
    );
    // InnoDB keeps the lock of a row that it had to wait for, even one that is empty by then.
    if (drawn === 0) throw new LostRace('another create used up the credit');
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
      [this.#turn],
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
      (_, stripe) => sql`(${projectId}, ${resource.name}, ${stripe}, NOW())`,
    );
    return new Lock(
      () => [
        sql`
        INSERT INTO deuteron_quota_credits (project_id, resource, stripe, expires_at) VALUES ${rows}
        ON DUPLICATE KEY UPDATE turn = turn + 1, remaining = 0, expires_at = NOW()`,
        // Neutron must not trust its old tally if it gets the database back.
        sql`UPDATE quotausages SET dirty = TRUE WHERE ${this.#rows}`,
      ],
      [this.#turn],
    );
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
