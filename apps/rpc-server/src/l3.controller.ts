import {
  AgentGatewayRequest,
  ArpEntries,
  FloatingIpStatusesRequest,
  L3_PLUGIN,
  L3NetworksRequest,
  readAgentPorts,
  recordFloatingIpStatuses,
  RouterSync,
  SubnetPortsRequest,
  SyncRoutersRequest,
  VrrpStatesRequest,
  type AgentPort,
  type AgentRouter,
  type SubnetPort,
} from '@deuteron/backends/agents/l3';
import { FromHost, Provisioning } from '@deuteron/backends/agents/ml2';
import { AgentGateways, L3Agents, RouterHosts, RouterScheduler, VrrpStates } from '@deuteron/backends/agents/routers';
import { Dispatcher } from '@deuteron/bus';
import { Networks, type Network } from '@deuteron/core/networks';
import { selectFrom } from '@deuteron/model';
import { Database, type Session } from '@deuteron/platform/database';
import { RemoteFailure, RpcController, RpcMethod } from '@deuteron/platform/messaging';
import { ApiError, byIds, EVERYTHING, Features, type Feature } from '@deuteron/platform/rest';
import { Payload } from '@nestjs/microservices';

/** Neutron's names for the service plugins that an L3 agent has extensions for. */
const SERVICE_PLUGINS: readonly (readonly [name: string, feature: Feature])[] = [
  ['L3_ROUTER_NAT', 'router'],
  ['PORTFORWARDING', 'floating-ip-port-forwarding'],
  ['QOS', 'qos'],
  ['VPN', 'vpnaas'],
];

function vrrpPortsOn(session: Session, host: string) {
  return session.rows(
    selectFrom('agents')
      .innerJoin('ha_router_agent_port_bindings as binding', 'binding.l3_agent_id', 'agents.id')
      .innerJoin('routers', 'routers.id', 'binding.router_id')
      .innerJoin('ports', 'ports.id', 'binding.port_id')
      .select(['ports.id', 'ports.status', 'routers.admin_state_up as enabled'])
      .where('agents.host', '=', host),
  );
}

@RpcController(L3_PLUGIN)
export class L3Controller {
  constructor(
    private readonly db: Database,
    private readonly dispatcher: Dispatcher,
    private readonly features: Features,
    private readonly l3Agents: L3Agents,
    private readonly hosts: RouterHosts,
    private readonly scheduler: RouterScheduler,
    private readonly vrrp: VrrpStates,
    private readonly sync: RouterSync,
    private readonly agentGateways: AgentGateways,
    private readonly arp: ArpEntries,
    private readonly provisioning: Provisioning,
    private readonly networks: Networks,
  ) {}

  @RpcMethod(L3_PLUGIN, 'get_host_ha_router_count')
  async vrrpRouterCount(@Payload() { host }: FromHost): Promise<number> {
    return (await this.db.autocommit((session) => vrrpPortsOn(session, host))).filter(({ enabled }) => enabled).length;
  }

  @RpcMethod(L3_PLUGIN, 'get_router_ids')
  async routerIds(@Payload() { host }: FromHost): Promise<string[]> {
    await this.scheduler.offerTo(host);
    return this.db.snapshot(async (session) => {
      const agent = await this.l3Agents.onHost(session, host);
      return agent ? this.hosts.routerIdsOn(session, agent) : [];
    });
  }

  @RpcMethod(L3_PLUGIN, 'sync_routers')
  syncRouters(@Payload() { host, router_ids }: SyncRoutersRequest): Promise<AgentRouter[]> {
    return this.sync.routersFor(host, router_ids?.length ? router_ids : undefined);
  }

  @RpcMethod(L3_PLUGIN, 'update_floatingip_statuses')
  floatingIpStatuses(@Payload() { router_id, fip_statuses }: FloatingIpStatusesRequest): Promise<void> {
    return this.dispatcher.transaction('report_floating_ips', (tx) =>
      recordFloatingIpStatuses(tx, router_id, fip_statuses),
    );
  }

  @RpcMethod(L3_PLUGIN, 'update_ha_routers_states')
  vrrpStates(@Payload() { host, states }: VrrpStatesRequest): Promise<void> {
    return this.vrrp.report(host, states);
  }

  /** After a reboot, keepalived must wait until the L2 agent has wired its port again. */
  @RpcMethod(L3_PLUGIN, 'update_all_ha_network_port_statuses')
  async resetVrrpPorts(@Payload() { host }: FromHost): Promise<void> {
    for (const { id, status } of await this.db.autocommit((session) => vrrpPortsOn(session, host)))
      if (status === 'ACTIVE') await this.provisioning.unplugged(id, host);
  }

  @RpcMethod(L3_PLUGIN, 'get_ports_by_subnet')
  subnetPorts(@Payload() { subnet_id }: SubnetPortsRequest): Promise<SubnetPort[]> {
    return this.db.snapshot((session) => this.arp.portsOn(session, subnet_id));
  }

  @RpcMethod(L3_PLUGIN, 'get_agent_gateway_port')
  async agentGateway(@Payload() { host, network_id }: AgentGatewayRequest): Promise<AgentPort | null> {
    try {
      return await this.dispatcher.transaction('get_agent_gateway_port', async (tx) => {
        const agent = await this.l3Agents.onHost(tx, host);
        if (!agent || agent.mode === 'dvr_no_external') return null;
        const id = await this.agentGateways.ensure(tx, agent, network_id);
        return id === undefined ? null : ((await readAgentPorts(tx, [id])).get(id) ?? null);
      });
    } catch (error) {
      throw error instanceof ApiError ? new RemoteFailure(error.type, error.message) : error;
    }
  }

  @RpcMethod(L3_PLUGIN, 'delete_agent_gateway_port')
  deleteAgentGateway(@Payload() { host, network_id }: AgentGatewayRequest): Promise<void> {
    return this.dispatcher.transaction('delete_agent_gateway_port', async (tx) => {
      const agent = await this.l3Agents.onHost(tx, host);
      if (agent) await this.agentGateways.remove(tx, agent, network_id);
    });
  }

  @RpcMethod(L3_PLUGIN, 'get_networks')
  async findNetworks(@Payload() { filters, fields }: L3NetworksRequest): Promise<Partial<Network>[]> {
    const networks = await this.db.snapshot((session) => this.networks.read(session, byIds(EVERYTHING, filters.id)));
    if (!fields?.length) return networks;
    return networks.map((network) =>
      Object.fromEntries(Object.entries(network).filter(([name]) => fields.includes(name))),
    );
  }

  @RpcMethod(L3_PLUGIN, 'get_service_plugin_list')
  servicePlugins(): string[] {
    return ['CORE', ...SERVICE_PLUGINS.filter(([, feature]) => this.features.has(feature)).map(([name]) => name)];
  }
}
