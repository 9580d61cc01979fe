import { L3Agents, RouterHosts, type L3Agent } from '@deuteron/backends/agents/routers';
import { selectFrom, VpnServiceRow, type Flag } from '@deuteron/model';
import { sql, type Session, type Transaction } from '@deuteron/platform/database';
import { routerPortsOf, type RouterRef } from '@deuteron/plugins/router';
import { PENDING, type Trouble, type VpnBackend, type VpnSurvey } from '@deuteron/plugins/vpn';
import { Injectable } from '@nestjs/common';
import { externalAddresses, gatewayAddresses } from './external-addresses.js';

const routersWithConnections = selectFrom('vpnservices as service')
  .innerJoin('ipsec_site_connections as c', 'c.vpnservice_id', 'service.id')
  .innerJoin('routers as router', 'router.id', 'service.router_id')
  .select('service.router_id')
  .select(sql<Flag>`MAX(c.status IN (${PENDING}) OR service.status IN (${PENDING}))`.as('pending'))
  .where('router.admin_state_up', '=', true)
  .groupBy('service.router_id');

function troubleOf(agents: readonly L3Agent[], pending: Flag): Trouble | undefined {
  if (agents.length === 0) return 'unhosted';
  if (!agents.some(({ alive }) => alive)) return 'dead_agent';
  return pending ? 'pending' : undefined;
}

/** The L3 agent's `vpnaas` extension runs IPsec in a router's own namespace, or in a distributed router's SNAT one. */
@Injectable()
export class L3AgentVpnBackend implements VpnBackend {
  readonly carriesIpv6 = true;
  /** The agent loses the flag when its daemon is slow to start. It reports only on what the daemon has loaded. */
  readonly needsPendingFlag = false;
  /** The agent reports every minute by itself, and each reminder makes it reload the daemon while its routers wait. */
  readonly roundsBeforeReminder = 16;

  constructor(
    private readonly l3Agents: L3Agents,
    private readonly hosts: RouterHosts,
  ) {}

  async hostsOf(session: Session, routerId: string): Promise<string[]> {
    const agents = (await this.hosts.boundAgents(session, [routerId])).get(routerId) ?? [];
    return agents.filter(({ serves }) => serves).map(({ host }) => host);
  }

  async servicesOn(session: Session, host: string): Promise<VpnServiceRow[]> {
    const agent = await this.l3Agents.onHost(session, host);
    if (!agent?.serves || agent.mode === 'dvr') return [];
    return session.rows(
      selectFrom('routerl3agentbindings as binding')
        .innerJoin('vpnservices as service', 'service.router_id', 'binding.router_id')
        .selectAll('service')
        .where('binding.l3_agent_id', '=', agent.id)
        .orderBy('service.id'),
    );
  }

  async survey(session: Session): Promise<VpnSurvey> {
    const routers = await session.rows(routersWithConnections);
    const agentsOf = await this.hosts.boundAgents(
      session,
      routers.map(({ router_id }) => router_id),
    );
    const troubled = routers.flatMap(({ router_id, pending }) => {
      const trouble = troubleOf(agentsOf.get(router_id) ?? [], pending);
      return trouble ? { router_id, trouble, left_with_chassis: 0 as const } : [];
    });
    return { troubled, anyAgentAlive: [...agentsOf.values()].flat().some(({ alive }) => alive) };
  }

  async serviceCreated(tx: Transaction, { id: router_id }: RouterRef): Promise<void> {
    const addresses = externalAddresses(gatewayAddresses(await routerPortsOf(tx, router_id)));
    const fresh = { router_id, status: 'ERROR', external_v4_ip: null, external_v6_ip: null };
    await tx.update(VpnServiceRow, fresh, { ...addresses, status: 'PENDING_CREATE' });
  }

  lastServiceDeleted(): Promise<void> {
    return Promise.resolve();
  }

  /** The daemon installs its own routes. */
  peersChanged(): Promise<void> {
    return Promise.resolve();
  }
}
