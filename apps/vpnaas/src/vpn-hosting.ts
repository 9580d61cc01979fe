import { VpnGateways } from '@deuteron/backends/ovn/drivers';
import { OvnAgentRow, OvnAgentType } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import type { RouterRef } from '@deuteron/plugins/router';
import {
  agentHosting,
  awaitReports,
  bindRouter,
  claimRouter,
  InvalidVpnAgent,
  markUnhosted,
  RouterAlreadyHosted,
  VPN_AGENTS,
  VpnScheduler,
  type VpnAgent,
} from '@deuteron/plugins/vpn';
import { Injectable } from '@nestjs/common';

/** Puts a router's VPN services on an agent: its binding, its gateway's ports, and the word to the agents concerned. */
@Injectable()
export class VpnHosting {
  constructor(
    private readonly scheduler: VpnScheduler,
    private readonly gateways: VpnGateways,
  ) {}

  /**
   * Gives a claimed router an agent, if there is one, and its gateway. It keeps the agent that it has, unless that
   * is dead and `failover` is set. Resolves to the agent that it is on.
   */
  async place(tx: Transaction, router: RouterRef, { failover = false } = {}): Promise<VpnAgent | undefined> {
    const current = await agentHosting(tx, router.id);
    const stays = current && (current.alive || !failover);
    const agent = (stays ? undefined : await this.scheduler.choose(tx, router.id)) ?? current;
    if (agent) await this.#host(tx, router, agent, current);
    return agent;
  }

  async add(tx: Transaction, agentId: string, routerId: string): Promise<void> {
    const [router, current, agent] = await Promise.all([
      claimRouter(tx, routerId),
      agentHosting(tx, routerId),
      tx.findOne(OvnAgentRow, { id: agentId, agent_type: OvnAgentType.vpn }),
    ]);
    if (!agent) throw new InvalidVpnAgent(agentId);
    if (current && current.id !== agent.id) throw new RouterAlreadyHosted(routerId, current.id);
    await this.#host(tx, router, agent, current);
  }

  /** As in Neutron, it is no error that the router is not there. */
  async remove(tx: Transaction, agentId: string, routerId: string): Promise<void> {
    const [, current] = await Promise.all([claimRouter(tx, routerId), agentHosting(tx, routerId)]);
    if (current?.id === agentId) await this.#leave(tx, routerId, current);
  }

  async #host(tx: Transaction, router: RouterRef, agent: VpnAgent, current: VpnAgent | undefined): Promise<void> {
    if (agent.id !== current?.id) {
      if (current) await this.#leave(tx, router.id, current);
      await Promise.all([bindRouter(tx, router.id, agent), awaitReports(tx, router.id)]);
      tx.outbox.add(VPN_AGENTS, { method: 'vpnservice_added_to_agent', host: agent.host, router_id: router.id });
    }
    await this.gateways.ensure(tx, router, agent.host);
  }

  async #leave(tx: Transaction, router_id: string, { host }: VpnAgent): Promise<void> {
    await Promise.all([bindRouter(tx, router_id, undefined), markUnhosted(tx, router_id)]);
    tx.outbox.add(VPN_AGENTS, { method: 'vpnservice_removed_from_agent', host, router_id });
  }
}
