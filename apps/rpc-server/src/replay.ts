import { hasCachingAgents } from '@deuteron/backends/agents/drivers';
import { selectFrom, type Change } from '@deuteron/model';
import { sql, type Database, type LeasedDuty } from '@deuteron/platform/database';
import type { RpcClient } from '@deuteron/platform/messaging';
import { createLogger, Task, type Config } from '@deuteron/platform/runtime';

const log = createLogger('replay');

/** How long a cast may still be waiting in an agent's queue. */
const KEPT_SECONDS = 30;
/** Counted from a new connection. An agent waits up to 30 seconds between its attempts to connect. */
const REPLAYS_AFTER_MS = [3000, 15_000, 60_000];
const BATCH = 200;

/**
 * A broker that restarts loses the agents' queues with what was in them, and then confirms casts that reach nobody until
 * the agents are back. So recent changes are kept in SQL, and sent again after each new connection or change of leader.
 */
export class Replay implements LeasedDuty {
  readonly #task = new Task('send recent changes again', (stopping) => this.#round(stopping), { everyMs: 1000 });
  readonly #enabled: boolean;
  #connection: number | undefined;
  #dueAt: number[] = [];

  constructor(
    private readonly db: Database,
    private readonly rpc: RpcClient,
    config: Config,
    private readonly notify: (items: readonly Change[]) => Promise<void>,
  ) {
    this.#enabled = hasCachingAgents(config);
  }

  start(): void {
    this.#connection = undefined;
    if (this.#enabled) this.#task.start();
  }

  stop(): Promise<void> {
    return this.#task.stop();
  }

  /** For changes that were just sent, before they leave the outbox. */
  async keep(items: readonly Change[]): Promise<void> {
    if (!this.#enabled) return;
    await this.db.autocommit((session) =>
      session.execute(
        sql`INSERT INTO deuteron_sent_changes (items, sent_at) VALUES (${JSON.stringify(items)}, NOW(6))`,
      ),
    );
  }

  async #round(stopping: AbortSignal): Promise<void> {
    if (!this.rpc.available) return;
    const connection = this.rpc.connections;
    if (connection !== this.#connection) {
      const now = performance.now();
      this.#dueAt = (await this.#hasOlderAgents()) ? REPLAYS_AFTER_MS.map((ms) => now + ms) : [];
      this.#connection = connection;
    }
    const [due] = this.#dueAt;
    if (due === undefined) return this.#forgetOld();
    if (performance.now() < due) return;
    await this.#replay(stopping);
    this.#dueAt.shift();
  }

  /** An agent that has only just registered has cached nothing from before. */
  async #hasOlderAgents(): Promise<boolean> {
    const older = selectFrom('agents')
      .select('id')
      .where('created_at', '<', sql<string>`UTC_TIMESTAMP() - INTERVAL 2 SECOND`);
    return (await this.db.autocommit((session) => session.row(older.limit(1)))) !== undefined;
  }

  async #replay(stopping: AbortSignal): Promise<void> {
    const rows = await this.db.autocommit((session) =>
      session.rows(selectFrom('deuteron_sent_changes').select('items').orderBy('id')),
    );
    const items = [...new Set(rows.flatMap((row) => JSON.parse(row.items) as Change[]))];
    if (items.length > 0) log.info(`Sending ${items.length} recent changes again, for agents that were not connected`);
    for (let start = 0; start < items.length && !stopping.aborted; start += BATCH)
      await this.notify(items.slice(start, start + BATCH));
  }

  async #forgetOld(): Promise<void> {
    await this.db.autocommit((session) =>
      session.execute(sql`DELETE FROM deuteron_sent_changes WHERE sent_at < NOW(6) - INTERVAL ${KEPT_SECONDS} SECOND`),
    );
  }
}
