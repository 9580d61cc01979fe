import { OVN_AGENTS } from '@deuteron/bus';
import { BackendAgents, type AgentPatch, type ListedAgent } from '@deuteron/core/agents';
import { OvnAgentRow, selectFrom } from '@deuteron/model';
import { fragment, sql, type Sql, type Transaction } from '@deuteron/platform/database';
import { RpcClient } from '@deuteron/platform/messaging';
import { BadRequest } from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';

const CALL = { timeoutMs: 5000 };

/** Filters on agents ignore letter case, as Neutron's own tables do. */
const IGNORING_CASE = sql`COLLATE utf8mb4_general_ci`;

/** The agents in Southbound, as agent-liveness copies them into SQL. */
@Injectable()
export class OvnAgents extends BackendAgents {
  readonly rows: Sql<ListedAgent> = fragment(
    selectFrom('deuteron_ovn_agents as agent').select([
      sql<string>`id ${IGNORING_CASE}`.as('id'),
      sql<string>`agent_type ${IGNORING_CASE}`.as('agent_type'),
      sql<string>`agent.binary ${IGNORING_CASE}`.as('binary'),
      sql<string>`'n/a'`.as('topic'),
      sql<string>`host ${IGNORING_CASE}`.as('host'),
      sql<string>`description ${IGNORING_CASE}`.as('description'),
      sql<string>`availability_zone ${IGNORING_CASE}`.as('availability_zone'),
      'configurations',
      'heartbeat_timestamp',
      sql<null>`NULL`.as('created_at'),
      sql<null>`NULL`.as('started_at'),
      sql<1>`TRUE`.as('admin_state_up'),
      'alive',
      sql<1>`TRUE`.as('of_backend'),
      sql<null>`NULL`.as('resources_synced'),
    ]),
  );

  constructor(private readonly rpc: RpcClient) {
    super();
  }

  async forwardUpdate(id: string, { admin_state_up, description }: AgentPatch): Promise<void> {
    if (admin_state_up === false)
      throw new BadRequest(`The status of the OVN agent ${id} cannot be updated: stop it on its host instead.`);
    if (description !== undefined)
      await this.rpc.call(OVN_AGENTS, 'describe', { id, description: description ?? '' }, CALL);
  }

  async forwardDelete(id: string): Promise<void> {
    await this.rpc.call(OVN_AGENTS, 'unregister', { id }, CALL);
  }

  /** An agent that has left Southbound has only this row to carry its description. */
  async update(tx: Transaction, id: string, { description }: AgentPatch): Promise<void> {
    if (description !== undefined) await tx.update(OvnAgentRow, { id }, { description: description ?? '' });
  }

  async delete(tx: Transaction, id: string): Promise<void> {
    await tx.delete(OvnAgentRow, { id });
  }
}
