import { OVN, STOCK_AGENTS_SERVED, type OvnKey } from '@deuteron/model';
import { Destination, sql, type Transaction } from '@deuteron/platform/database';

/** A changed object is named by its key. A deleted port also needs its network, which can no longer be looked up. */
export type StockAgentChange = OvnKey | { deleted_port: string; network_id: string };

export const STOCK_AGENTS = new Destination<StockAgentChange>('stock-agents');

/** How long a service may go on believing that no stock agent is served. */
export const STOCK_AGENTS_NOTICED_MS = 2000;

const OF_INTEREST = /^(network|subnet|port|qos_policy|network_qos)\+?:/;

/** Records changes for stock agents only while rpc-server has some, so that other clouds write no row for them. */
export class StockAgentFeed {
  #served = false;
  #askedAt = -Infinity;

  /** Issue it together with a transaction's first statement: when it asks at all, it shares that round trip. */
  async refresh(tx: Transaction): Promise<void> {
    const now = performance.now();
    if (now - this.#askedAt < STOCK_AGENTS_NOTICED_MS) return;
    this.#served = (await tx.row<{ served: number }>(sql`SELECT ${STOCK_AGENTS_SERVED} AS served`))?.served === 1;
    this.#askedAt = now;
  }

  fill({ outbox }: Transaction): void {
    if (!this.#served) {
      outbox.discard(STOCK_AGENTS);
      return;
    }
    for (const key of outbox.itemsFor(OVN)) if (OF_INTEREST.test(key)) outbox.add(STOCK_AGENTS, key);
  }
}
