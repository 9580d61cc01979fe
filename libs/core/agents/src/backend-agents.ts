import type { AgentRow } from '@deuteron/model';
import type { Sql, Transaction } from '@deuteron/platform/database';
import type { UpdateBody } from '@deuteron/platform/rest';
import type { agents } from './agent.resource.js';

export type AgentPatch = UpdateBody<typeof agents>;

/** A row of the list of agents. Those of a backend select their columns in this order. */
export interface ListedAgent extends Pick<
  AgentRow,
  | 'id'
  | 'agent_type'
  | 'binary'
  | 'topic'
  | 'host'
  | 'description'
  | 'availability_zone'
  | 'configurations'
  | 'heartbeat_timestamp'
> {
  created_at: string | null;
  started_at: string | null;
  /** A union loses the column's type, and then gives a number. */
  admin_state_up: boolean | 0 | 1;
  alive: boolean | 0 | 1;
  of_backend: 0 | 1;
  resources_synced: boolean | 0 | 1 | null;
}

/** Agents that register with a backend and do not report over RPC. The backend provides this in a global module. */
export abstract class BackendAgents {
  abstract readonly rows: Sql<ListedAgent>;

  /** These two come before the transaction, so they may call another service. */
  abstract forwardUpdate(id: string, patch: AgentPatch): Promise<void>;
  abstract forwardDelete(id: string): Promise<void>;

  abstract update(tx: Transaction, id: string, patch: AgentPatch): Promise<void>;
  abstract delete(tx: Transaction, id: string): Promise<void>;
}
