import type { ChangeSink } from '@deuteron/bus';
import {
  kindOfKey,
  MechanismOptions,
  selectNoFrom,
  RPC_AGENTS_SERVED,
  type AgentEvents,
  type Change,
  type ChangeKind,
} from '@deuteron/model';
import { Destination, type Session, type Transaction } from '@deuteron/platform/database';
import type { Config } from '@deuteron/platform/runtime';

export const RPC_AGENTS = new Destination<Change>('stock-agents');

/** How long a service may go on believing that no RPC agent is served. */
export const RPC_AGENTS_NOTICED_MS = 2000;

/** What DHCP and SR-IOV agents follow. */
const WANTED: ReadonlySet<ChangeKind> = new Set<ChangeKind>(['network', 'subnet', 'port', 'qos_policy', 'network_qos']);
const WANTED_EVENTS: ReadonlySet<string> = new Set<keyof AgentEvents>([
  'agent_updated',
  'dhcp_hosting',
  'l2_agent_ready',
  'tap_added',
  'tap_flow_removed',
  'tap_service_removed',
  'taps_wanted',
]);

export async function areRpcAgentsServed(session: Session): Promise<boolean> {
  return Boolean((await session.row(selectNoFrom(RPC_AGENTS_SERVED.as('served'))))?.served);
}

/** Open vSwitch agents never read again what they have cached, so they cannot catch up on what they missed. */
export function hasCachingAgents(config: Config): boolean {
  return config.get(MechanismOptions).mechanism_drivers.includes('openvswitch');
}

/**
 * With Open vSwitch agents, every change is recorded. Otherwise changes are recorded only while rpc-server has agents to
 * serve, so that other clouds write no row for them.
 */
export class AgentsSink implements ChangeSink {
  readonly destination = RPC_AGENTS;
  readonly #takesAll: boolean;
  #served = false;
  #askedAt = -Infinity;

  constructor(config: Config) {
    this.#takesAll = hasCachingAgents(config);
  }

  wants(change: Change): change is Change {
    if (this.#takesAll) return true;
    if (typeof change === 'string') return WANTED.has(kindOfKey(change));
    return !('event' in change) || WANTED_EVENTS.has(change.event);
  }

  async hasReader(tx: Transaction): Promise<boolean> {
    if (this.#takesAll) return true;
    const now = performance.now();
    if (now - this.#askedAt < RPC_AGENTS_NOTICED_MS) return this.#served;
    this.#served = await areRpcAgentsServed(tx);
    this.#askedAt = now;
    return this.#served;
  }
}
