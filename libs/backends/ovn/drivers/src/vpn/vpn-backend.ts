import { OvnAgentType, selectFrom, type VpnServiceRow } from '@deuteron/model';
import type { Session, Transaction } from '@deuteron/platform/database';
import { Routers, type RouterRef } from '@deuteron/plugins/router';
import type { VpnBackend, VpnSurvey } from '@deuteron/plugins/vpn';
import { Injectable } from '@nestjs/common';
import { agentHosting, bindRouter } from './bindings.js';
import { alignPeerRoutes } from './peer-routes.js';
import { OvnVpnAgents } from './vpn-agents.js';
import { VpnGateways } from './vpn-gateways.js';

/** An OVN router has no namespace to run IPsec in. Its first service brings it an agent and a VPN gateway. */
@Injectable()
export class OvnVpnBackend implements VpnBackend {
  /** The transit network is IPv4. */
  readonly carriesIpv6 = false;
  readonly needsPendingFlag = true;
  readonly roundsBeforeReminder = 2;

  constructor(
    readonly agents: OvnVpnAgents,
    private readonly gateways: VpnGateways,
    private readonly routers: Routers,
  ) {}

  async hostsOf(session: Session, routerId: string): Promise<string[]> {
    const agent = await agentHosting(session, routerId);
    return agent ? [agent.host] : [];
  }

  servicesOn(session: Session, host: string): Promise<VpnServiceRow[]> {
    return session.rows(
      selectFrom('deuteron_ovn_agents as agent')
        .innerJoin('routervpnagentbindings as binding', 'binding.vpn_agent_id', 'agent.id')
        .innerJoin('vpn_ext_gws as gateway', 'gateway.router_id', 'binding.router_id')
        .innerJoin('vpnservices as service', 'service.router_id', 'binding.router_id')
        .selectAll('service')
        .where('agent.agent_type', '=', OvnAgentType.vpn)
        .where('agent.host', '=', host)
        .where('gateway.status', '=', 'ACTIVE')
        .orderBy('service.id'),
    );
  }

  survey(session: Session): Promise<VpnSurvey> {
    return this.agents.survey(session);
  }

  async serviceCreated(tx: Transaction, router: RouterRef): Promise<void> {
    await this.agents.schedule(tx, router, { failover: false });
  }

  async lastServiceDeleted(tx: Transaction, router: RouterRef): Promise<void> {
    await this.gateways.remove(tx, router);
    await bindRouter(tx, router.id, undefined);
  }

  peersChanged(tx: Transaction, router: RouterRef): Promise<void> {
    return alignPeerRoutes(tx, this.routers, router);
  }
}
