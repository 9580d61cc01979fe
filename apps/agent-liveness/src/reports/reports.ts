import { randomUUID } from 'node:crypto';
import { OVS_AGENT } from '@deuteron/backends/agents/drivers';
import { Dispatcher } from '@deuteron/bus';
import { Backends } from '@deuteron/core/backends';
import {
  AgentOptions,
  AgentRow,
  alignSegmentHosts,
  RpcAgentType,
  selectFrom,
  selectNoFrom,
  sqlNow,
  tellAgents,
} from '@deuteron/model';
import { Database, DuplicateKey, LostRace, sql, type Transaction } from '@deuteron/platform/database';
import { Config, Unavailable } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { IsBoolean, IsObject, IsOptional, IsString, MaxLength } from 'class-validator';

export class AgentIdentity {
  @IsString() @MaxLength(255) agent_type!: string;
  @IsString() @MaxLength(255) host!: string;
}

export class AgentState extends AgentIdentity {
  @IsString() @MaxLength(255) binary!: string;
  @IsString() @MaxLength(255) topic!: string;
  @IsOptional() @IsString() @MaxLength(255) availability_zone?: string | null;
  @IsOptional() @IsObject() configurations?: Record<string, unknown> | null;
  @IsOptional() @IsObject() resource_versions?: Record<string, unknown> | null;
  @IsOptional() @IsBoolean() start_flag?: boolean | null;
}

/** An agent that hears `revived` synchronises afresh. */
export type AgentStatus = 'new' | 'revived' | 'alive';

const BINDING_AGENTS: readonly string[] = [OVS_AGENT, RpcAgentType.sriov];

/** Keeps the `agents` table for Neutron's own agents, which report over RPC. */
@Injectable()
export class Reports {
  private readonly options: AgentOptions;

  constructor(
    private readonly db: Database,
    private readonly dispatcher: Dispatcher,
    private readonly backends: Backends,
    config: Config,
  ) {
    this.options = config.get(AgentOptions);
  }

  record(state: AgentState): Promise<AgentStatus> {
    return this.dispatcher.transaction('report_state', async (tx) => {
      const now = sqlNow();
      const reported = { ...columnsOf(state), heartbeat_timestamp: now };
      const known = await tx.row(
        selectFrom('agents')
          .select(['id', 'configurations'])
          .select(
            sql<0 | 1>`heartbeat_timestamp > ${now} - INTERVAL ${this.options.agent_down_time} SECOND`.as('alive'),
          )
          .where('agent_type', '=', state.agent_type)
          .where('host', '=', state.host),
      );
      if (known)
        await tx.update(AgentRow, { id: known.id }, { ...reported, started_at: state.start_flag ? now : undefined });
      else await this.register(tx, { ...reported, created_at: now, started_at: now });

      if (known?.configurations !== reported.configurations && mapsNetworks(state)) await this.mapSegments(tx);
      if (BINDING_AGENTS.includes(state.agent_type) && (!known?.alive || state.start_flag))
        tellAgents(tx, { event: 'l2_agent_ready', about: state.host });
      if (!known) return 'new';
      return known.alive ? 'alive' : 'revived';
    });
  }

  async remove({ agent_type, host }: AgentIdentity): Promise<void> {
    await this.dispatcher.transaction('delete_agent', async (tx) => {
      if ((await tx.delete(AgentRow, { agent_type, host })) === 0) return;
      tellAgents(tx, { event: 'agent_deleted', about: host });
      await this.mapSegments(tx);
    });
  }

  mapSegments(tx: Transaction): Promise<void> {
    return alignSegmentHosts(tx, this.backends.hostsKnown);
  }

  async databaseAnswers(): Promise<boolean> {
    try {
      await this.db.autocommit((session) => session.rows(selectNoFrom(sql`1`.as('answer'))));
      return true;
    } catch (error) {
      if (error instanceof Unavailable) return false;
      throw error;
    }
  }

  private async register(tx: Transaction, agent: NewAgent): Promise<void> {
    try {
      await tx.insert(AgentRow, [{ ...agent, id: randomUUID(), admin_state_up: this.options.enable_new_agents }]);
    } catch (error) {
      throw error instanceof DuplicateKey ? new LostRace('another report registered the agent') : error;
    }
  }
}

type NewAgent = ReturnType<typeof columnsOf> & Pick<AgentRow, 'heartbeat_timestamp' | 'created_at' | 'started_at'>;

function columnsOf({ agent_type, host, binary, topic, availability_zone, ...state }: AgentState) {
  const networks = state.configurations?.networks;
  return {
    agent_type,
    host,
    binary,
    topic,
    availability_zone,
    configurations: JSON.stringify(state.configurations ?? {}),
    resource_versions: state.resource_versions ? JSON.stringify(state.resource_versions) : undefined,
    load: typeof networks === 'number' ? networks : 0,
  };
}

function mapsNetworks({ configurations }: AgentState): boolean {
  return configurations?.device_mappings !== undefined || configurations?.bridge_mappings !== undefined;
}
