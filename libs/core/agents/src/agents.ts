import { Backends } from '@deuteron/core/backends';
import { Listing } from '@deuteron/core/resources';
import { AgentOptions, AgentRow, alignSegmentHosts, selectFrom, tellAgents } from '@deuteron/model';
import { sql, type Session, type Transaction } from '@deuteron/platform/database';
import {
  HandlesResource,
  type Caller,
  type JsonObject,
  type Query,
  type ResourceHandler,
} from '@deuteron/platform/rest';
import { Config } from '@deuteron/platform/runtime';
import { Injectable, Optional } from '@nestjs/common';
import { agents, type Agent } from './agent.resource.js';
import { BackendAgents, type AgentPatch, type ListedAgent } from './backend-agents.js';

declare module '@deuteron/model' {
  interface AgentEvents {
    /** About the agent's host. */
    agent_deleted: object;
  }
}

function listingOf(downTime: number, ofBackend: BackendAgents | undefined) {
  const reporting = selectFrom('agents')
    .select(['id', 'agent_type', 'binary', 'topic', 'host', 'description', 'availability_zone', 'configurations'])
    .select(['heartbeat_timestamp', 'created_at', 'started_at', 'admin_state_up'])
    .select(sql<0 | 1>`heartbeat_timestamp > NOW() - INTERVAL ${downTime} SECOND`.as('alive'))
    .select(sql<0 | 1>`FALSE`.as('of_backend'))
    .select('resources_synced')
    .$castTo<ListedAgent>();
  return new Listing({
    entity: AgentRow,
    from: ofBackend ? reporting.unionAll(ofBackend.rows) : reporting,
    select: (all) => all.select(['t.alive', 't.of_backend']),
  });
}

@HandlesResource()
@Injectable()
export class Agents implements ResourceHandler<typeof agents> {
  readonly definition = agents;
  readonly #listing: ReturnType<typeof listingOf>;

  constructor(
    config: Config,
    private readonly backends: Backends,
    @Optional() private readonly ofBackend?: BackendAgents,
  ) {
    this.#listing = listingOf(config.get(AgentOptions).agent_down_time, ofBackend);
  }

  async read(session: Session, query: Query): Promise<Agent[]> {
    return (await this.#listing.rows(session, query)).map(viewOf);
  }

  async forwardUpdate({ id, of_backend }: Agent, patch: AgentPatch): Promise<void> {
    if (of_backend) await this.ofBackend?.forwardUpdate(id, patch);
  }

  async update(tx: Transaction, _caller: Caller, agent: Agent, patch: AgentPatch): Promise<void> {
    const { id } = agent;
    if (agent.of_backend) return this.ofBackend?.update(tx, id, patch);
    await tx.update(AgentRow, { id }, patch);
    if (patch.admin_state_up === !agent.admin_state_up) tellAgents(tx, { event: 'agent_updated', about: id });
  }

  async forwardDelete({ id, of_backend }: Agent): Promise<void> {
    if (of_backend) await this.ofBackend?.forwardDelete(id);
  }

  async delete(tx: Transaction, _caller: Caller, { id, host, of_backend }: Agent): Promise<void> {
    if (of_backend) return this.ofBackend?.delete(tx, id);
    await tx.delete(AgentRow, { id });
    tellAgents(tx, { event: 'agent_deleted', about: host });
    await alignSegmentHosts(tx, this.backends.hostsKnown);
  }
}

function viewOf({ created_at, started_at, ...row }: ListedAgent): Agent {
  const agent = {
    ...row,
    alive: Boolean(row.alive),
    of_backend: Boolean(row.of_backend),
    resources_synced: row.resources_synced === null ? null : Boolean(row.resources_synced),
    admin_state_up: Boolean(row.admin_state_up),
    configurations: JSON.parse(row.configurations || '{}') as JsonObject,
  };
  if (created_at === null || started_at === null) return agent;
  return { ...agent, created_at, started_at, ha_chassis_priority: null };
}
