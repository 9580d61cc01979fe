import type { TransitDetails } from '@deuteron/bus';
import { LEFT_WITH_CHASSIS, OvnAgentRow, OvnAgentType, selectFrom } from '@deuteron/model';
import { identifier, sql, type Session, type Transaction } from '@deuteron/platform/database';
import { allNamed } from '@deuteron/platform/runtime';
import type { RouterRef } from '@deuteron/plugins/router';
import {
  awaitReports,
  getRouter,
  InvalidVpnAgent,
  markUnhosted,
  PENDING,
  RouterAlreadyHosted,
  routerLock,
  VPN_AGENTS,
  type Trouble,
  type TroubledRouter,
  type VpnAgent,
  type VpnAgents,
} from '@deuteron/plugins/vpn';
import { Injectable } from '@nestjs/common';
import { agentHosting, bindRouter } from './bindings.js';
import { VpnScheduler } from './scheduler.js';
import { VpnGateways } from './vpn-gateways.js';

const routersInTrouble = selectFrom('vpnservices as service')
  .leftJoin('ipsec_site_connections as c', 'c.vpnservice_id', 'service.id')
  .leftJoin('vpn_ext_gws as gateway', 'gateway.router_id', 'service.router_id')
  .leftJoin('routervpnagentbindings as binding', 'binding.router_id', 'service.router_id')
  .leftJoin('deuteron_ovn_agents as agent', 'agent.id', 'binding.vpn_agent_id')
  .leftJoin('deuteron_chassis as chassis', 'chassis.name', 'agent.chassis')
  .select('service.router_id')
  .select(sql<0 | 1>`chassis.name IS NULL OR agent.acknowledged = ${LEFT_WITH_CHASSIS}`.as('left_with_chassis'))
  .select(
    sql<Trouble>`CASE
      WHEN NOT gateway.status <=> 'ACTIVE' THEN 'waiting'
      WHEN agent.id IS NULL THEN 'unhosted'
      WHEN NOT agent.alive THEN 'dead_agent'
      WHEN MAX(c.status IN (${PENDING}) OR (c.id IS NOT NULL AND service.status IN (${PENDING}))) THEN 'pending'
    END`.as('trouble'),
  )
  .groupBy('service.router_id')
  .having(identifier('trouble'), 'is not', null);

const anyLiveAgent = selectFrom('deuteron_ovn_agents')
  .select('id')
  .where('agent_type', '=', OvnAgentType.vpn)
  .where('alive', '=', true)
  .limit(1);

/** Puts a router's VPN services on an agent: binds it, moves its gateway's ports, and notifies the agents. */
@Injectable()
export class OvnVpnAgents implements VpnAgents {
  constructor(
    private readonly scheduler: VpnScheduler,
    private readonly gateways: VpnGateways,
  ) {}

  async survey(session: Session): Promise<{ troubled: TroubledRouter[]; anyAgentAlive: boolean }> {
    const { troubled, agent } = await allNamed({
      troubled: session.rows(routersInTrouble),
      agent: session.row(anyLiveAgent),
    });
    return { troubled, anyAgentAlive: agent !== undefined };
  }

  transitDetails(session: Session, routerId: string): Promise<TransitDetails> {
    return this.gateways.details(session, routerId);
  }

  async schedule(
    tx: Transaction,
    router: RouterRef,
    { failover }: { failover: boolean },
  ): Promise<VpnAgent | undefined> {
    const current = await agentHosting(tx, router.id);
    const stays = current && (current.alive || !failover);
    const agent = (stays ? undefined : await this.scheduler.choose(tx, router.id)) ?? current;
    if (agent) await this.#bind(tx, router, agent, current);
    return agent;
  }

  async addRouter(tx: Transaction, agentId: string, routerId: string): Promise<void> {
    const { router, current, agent } = await tx.lock(routerLock(routerId), () => ({
      router: getRouter(tx, routerId),
      current: agentHosting(tx, routerId),
      agent: tx.findOne(OvnAgentRow, { id: agentId, agent_type: OvnAgentType.vpn }),
    }));
    if (!agent) throw new InvalidVpnAgent(agentId);
    if (current && current.id !== agent.id) throw new RouterAlreadyHosted(routerId, current.id);
    await this.#bind(tx, router, agent, current);
  }

  /** As in Neutron, it is no error that the router is not there. */
  async removeRouter(tx: Transaction, agentId: string, routerId: string): Promise<void> {
    const { current } = await tx.lock(routerLock(routerId), () => ({
      router: getRouter(tx, routerId),
      current: agentHosting(tx, routerId),
    }));
    if (current?.id === agentId) await this.#unbind(tx, routerId, current);
  }

  async #bind(tx: Transaction, router: RouterRef, agent: VpnAgent, current: VpnAgent | undefined): Promise<void> {
    if (agent.id !== current?.id) {
      if (current) await this.#unbind(tx, router.id, current);
      await Promise.all([bindRouter(tx, router.id, agent), awaitReports(tx, router.id)]);
      tx.outbox.add(VPN_AGENTS, { method: 'vpnservice_added_to_agent', host: agent.host, router_id: router.id });
    }
    await this.gateways.ensure(tx, router, agent.host);
  }

  async #unbind(tx: Transaction, router_id: string, { host }: VpnAgent): Promise<void> {
    await Promise.all([bindRouter(tx, router_id, undefined), markUnhosted(tx, router_id)]);
    tx.outbox.add(VPN_AGENTS, { method: 'vpnservice_removed_from_agent', host, router_id });
  }
}
