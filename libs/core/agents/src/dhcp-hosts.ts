import { AgentRow, DhcpAgentBindingRow, Locks, tellAgents } from '@deuteron/model';
import type { Session, Transaction } from '@deuteron/platform/database';
import { apiError, isStorable } from '@deuteron/platform/rest';
import { BoolOption, Config, Section } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { v5 as uuidV5 } from 'uuid';
import { AgentNotFound } from './agent.resource.js';

const InvalidDHCPAgent = apiError(404, 'InvalidDHCPAgent', (id: string) => `Agent ${id} is not an enabled DHCP agent.`);
const NetworkHostedByDHCPAgent = apiError(
  409,
  'NetworkHostedByDHCPAgent',
  (networkId: string, id: string) => `Network ${networkId} is already hosted by DHCP agent ${id}.`,
);
const NetworkNotHostedByDhcpAgent = apiError(
  409,
  'NetworkNotHostedByDhcpAgent',
  (networkId: string, id: string) => `Network ${networkId} is not hosted by DHCP agent ${id}.`,
);

@Section('DEFAULT')
export class DhcpHostOptions {
  @BoolOption('Let networks be given by hand to an agent whose admin_state_up is false.')
  enable_services_on_agents_with_admin_state_down = false;
}

export interface DhcpHosting {
  readonly agent: AgentRow;
  readonly network_id: string;
}

/** The `device_id` of the port that a DHCP agent makes for itself on a network. */
export function dhcpDeviceId({ agent, network_id }: DhcpHosting): string {
  return `dhcp${uuidV5(agent.host.replace(/\..*/, ''), uuidV5.DNS)}-${network_id}`;
}

/** The writer of `networkdhcpagentbindings`: which DHCP agents serve which networks. */
@Injectable()
export class DhcpHosts {
  readonly #takesDisabled: boolean;

  constructor(config: Config) {
    this.#takesDisabled = config.get(DhcpHostOptions).enable_services_on_agents_with_admin_state_down;
  }

  async networkIdsOn(session: Session, agentId: string): Promise<string[]> {
    const { id } = await this.#agent(session, agentId);
    return (await session.find(DhcpAgentBindingRow, { dhcp_agent_id: id })).map(({ network_id }) => network_id);
  }

  async agentIdsOf(session: Session, network_id: string): Promise<string[]> {
    const bindings = isStorable(network_id) ? await session.find(DhcpAgentBindingRow, { network_id }) : [];
    return bindings.map(({ dhcp_agent_id }) => dhcp_agent_id);
  }

  /** `network_id` must be an existing network's. The binding takes the lowest index that is free. */
  async add(tx: Transaction, agentId: string, network_id: string): Promise<DhcpHosting> {
    const { agent, bindings } = await tx.lock(Locks.named('dhcp_hosts'), () => ({
      agent: this.#agent(tx, agentId),
      bindings: tx.find(DhcpAgentBindingRow, { network_id }),
    }));
    if (agent.agent_type !== 'DHCP agent' || !(agent.admin_state_up || this.#takesDisabled))
      throw new InvalidDHCPAgent(agent.id);
    if (bindings.some(({ dhcp_agent_id }) => dhcp_agent_id === agent.id))
      throw new NetworkHostedByDHCPAgent(network_id, agent.id);
    const taken = new Set(bindings.map(({ binding_index }) => binding_index));
    let binding_index = 1;
    while (taken.has(binding_index)) binding_index += 1;
    await tx.insert(DhcpAgentBindingRow, [{ network_id, dhcp_agent_id: agent.id, binding_index }]);
    tellAgents(tx, { event: 'dhcp_hosting', about: network_id, host: agent.host });
    return { agent, network_id };
  }

  async remove(tx: Transaction, agentId: string, networkId: string): Promise<DhcpHosting> {
    const agent = await this.#agent(tx, agentId);
    const network_id = networkId.toLowerCase();
    const removed =
      isStorable(network_id) && (await tx.delete(DhcpAgentBindingRow, { network_id, dhcp_agent_id: agent.id }));
    if (!removed) throw new NetworkNotHostedByDhcpAgent(networkId, agent.id);
    tellAgents(tx, { event: 'dhcp_hosting', about: network_id, host: agent.host });
    return { agent, network_id };
  }

  /** Only agents that report over RPC are among these. */
  async #agent(session: Session, id: string): Promise<AgentRow> {
    const agent = isStorable(id) ? await session.findOne(AgentRow, { id }) : undefined;
    if (!agent) throw new AgentNotFound(id);
    return agent;
  }
}
