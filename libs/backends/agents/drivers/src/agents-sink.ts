import type { ChangeSink } from '@deuteron/bus';
import { kindOfKey, selectNoFrom, RPC_AGENTS_SERVED, type Change, type ChangeKind } from '@deuteron/model';
import { Destination, type Session, type Transaction } from '@deuteron/platform/database';

export const RPC_AGENTS = new Destination<Change>('stock-agents');

/** How long a service may go on believing that no RPC agent is served. */
export const RPC_AGENTS_NOTICED_MS = 2000;

const WANTED: ReadonlySet<ChangeKind> = new Set<ChangeKind>(['network', 'subnet', 'port', 'qos_policy', 'network_qos']);

export async function areRpcAgentsServed(session: Session): Promise<boolean> {
  return Boolean((await session.row(selectNoFrom(RPC_AGENTS_SERVED.as('served'))))?.served);
}

/** Records changes for RPC agents only while rpc-server has some, so that other clouds write no row for them. */
export class AgentsSink implements ChangeSink {
  readonly destination = RPC_AGENTS;
  #served = false;
  #askedAt = -Infinity;

  wants(change: Change): change is Change {
    return typeof change !== 'string' || WANTED.has(kindOfKey(change));
  }

  async hasReader(tx: Transaction): Promise<boolean> {
    const now = performance.now();
    if (now - this.#askedAt < RPC_AGENTS_NOTICED_MS) return this.#served;
    this.#served = await areRpcAgentsServed(tx);
    this.#askedAt = now;
    return this.#served;
  }
}
