import { OVN_AGENTS } from '@deuteron/bus';
import { Listing, type Listed } from '@deuteron/core/resources';
import { AgentOptions, AgentRow, alignSegmentHosts, OvnAgentRow } from '@deuteron/model';
import { sql, type Session, type Sql, type Transaction } from '@deuteron/platform/database';
import { RpcClient } from '@deuteron/platform/messaging';
import {
  BadRequest,
  HandlesResource,
  type Caller,
  type JsonObject,
  type Query,
  type ResourceHandler,
  type UpdateBody,
} from '@deuteron/platform/rest';
import { Config } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { agents, type Agent } from './agent.resource.js';

const CALL_TIMEOUT_MS = 5000;

interface Verdicts {
  alive: number;
  in_ovn: number;
}

/** Both kinds of agent as one table, which ignores letter case as Neutron's own tables do. */
function everyAgent(downTime: number): Sql {
  const ci = sql`COLLATE utf8mb4_general_ci`;
  return sql`(
    SELECT id, agent_type, \`binary\`, topic, host, admin_state_up, description, availability_zone, configurations,
      heartbeat_timestamp, created_at, started_at,
      heartbeat_timestamp > NOW() - INTERVAL ${downTime} SECOND AS alive, FALSE AS in_ovn
    FROM agents
    UNION ALL
    SELECT id ${ci}, agent_type ${ci}, \`binary\` ${ci}, 'n/a', host ${ci}, TRUE, description ${ci},
      availability_zone ${ci}, configurations, heartbeat_timestamp, NULL, NULL, alive, TRUE
    FROM deuteron_ovn_agents)`;
}

@HandlesResource()
@Injectable()
export class Agents implements ResourceHandler<typeof agents> {
  readonly definition = agents;
  readonly #listing: Listing<AgentRow, Verdicts>;

  constructor(
    private readonly rpc: RpcClient,
    config: Config,
  ) {
    this.#listing = new Listing<AgentRow, Verdicts>({
      entity: AgentRow,
      from: everyAgent(config.get(AgentOptions).agent_down_time),
      columns: () => ({ alive: sql`t.alive`, in_ovn: sql`t.in_ovn` }),
    });
  }

  async read(session: Session, query: Query): Promise<Agent[]> {
    return (await this.#listing.rows(session, query)).map(viewOf);
  }

  async forwardUpdate(
    { id, in_ovn }: Agent,
    { admin_state_up, description }: UpdateBody<typeof agents>,
  ): Promise<void> {
    if (!in_ovn) return;
    if (admin_state_up === false) {
      throw new BadRequest(`The status of the OVN agent ${id} cannot be updated: stop it on its host instead.`);
    }
    if (description !== undefined)
      await this.rpc.call(
        OVN_AGENTS,
        'describe',
        { id, description: description ?? '' },
        { timeoutMs: CALL_TIMEOUT_MS },
      );
  }

  async update(
    tx: Transaction,
    _caller: Caller,
    { id, in_ovn }: Agent,
    patch: UpdateBody<typeof agents>,
  ): Promise<void> {
    if (!in_ovn) await tx.update(AgentRow, { id }, patch);
    // An agent that has left Southbound has only this row to carry the text.
    else if (patch.description !== undefined)
      await tx.update(OvnAgentRow, { id }, { description: patch.description ?? '' });
  }

  async forwardDelete({ id, in_ovn }: Agent): Promise<void> {
    if (in_ovn) await this.rpc.call(OVN_AGENTS, 'unregister', { id }, { timeoutMs: CALL_TIMEOUT_MS });
  }

  async delete(tx: Transaction, _caller: Caller, { id, in_ovn }: Agent): Promise<void> {
    if (in_ovn) await tx.delete(OvnAgentRow, { id });
    else await Promise.all([tx.delete(AgentRow, { id }), alignSegmentHosts(tx)]);
  }
}

function viewOf({ created_at, started_at, ...row }: Listed<AgentRow, Verdicts>): Agent {
  const agent = {
    ...row,
    alive: row.alive === 1,
    in_ovn: row.in_ovn === 1,
    // The union loses the column's type, so the driver gives a number.
    admin_state_up: Number(row.admin_state_up) === 1,
    configurations: JSON.parse(row.configurations || '{}') as JsonObject,
  };
  return agent.in_ovn ? agent : { ...agent, created_at, started_at, ha_chassis_priority: null };
}
