import { DhcpHostOptions } from '@deuteron/core/agents';
import { AgentOptions, reportedWithin, RpcAgentType, selectFrom, storedObject, type AgentRow } from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import { Config } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';

const MODES = ['legacy', 'dvr_snat', 'dvr', 'dvr_no_external'] as const;

export type L3AgentMode = (typeof MODES)[number];

export interface L3Agent extends AgentRow {
  readonly mode: L3AgentMode;
  readonly alive: boolean;
  /** It has been silent for long enough to lose its routers. */
  readonly lost: boolean;
  /** It is enabled, or the configuration lets disabled agents work. */
  readonly serves: boolean;
  readonly takesInternalRouters: boolean;
}

/** The other modes are for compute nodes, which run distributed routers without being scheduled. */
export function takesBindings({ mode }: L3Agent): boolean {
  return mode === 'legacy' || mode === 'dvr_snat';
}

export function runsDistributed({ mode }: L3Agent): boolean {
  return mode !== 'legacy';
}

@Injectable()
export class L3Agents {
  readonly #query;
  readonly #disabledServe: boolean;

  constructor(config: Config) {
    const downTime = config.get(AgentOptions).agent_down_time;
    this.#disabledServe = config.get(DhcpHostOptions).enable_services_on_agents_with_admin_state_down;
    this.#query = selectFrom('agents')
      .selectAll()
      .select([reportedWithin(downTime).as('alive'), reportedWithin(2 * downTime).as('recent')])
      .where('agent_type', '=', RpcAgentType.l3)
      .orderBy('host');
  }

  async all(session: Session): Promise<L3Agent[]> {
    return (await session.rows(this.#query)).map((row) => this.#agentOf(row));
  }

  async byId(session: Session): Promise<Map<string, L3Agent>> {
    return new Map((await this.all(session)).map((agent) => [agent.id, agent]));
  }

  async onHost(session: Session, host: string): Promise<L3Agent | undefined> {
    const row = await session.row(this.#query.where('host', '=', host));
    return row && this.#agentOf(row);
  }

  #agentOf({ alive, recent, ...row }: AgentRow & Record<'alive' | 'recent', 0 | 1>): L3Agent {
    const { agent_mode, handle_internal_only_routers } = storedObject(row.configurations);
    return {
      ...row,
      mode: MODES.find((mode) => mode === agent_mode) ?? 'legacy',
      alive: Boolean(alive),
      lost: !recent,
      serves: row.admin_state_up || this.#disabledServe,
      takesInternalRouters: handle_internal_only_routers !== false,
    };
  }
}
