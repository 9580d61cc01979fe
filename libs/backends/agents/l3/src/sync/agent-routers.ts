import { L3Agents, RouterHosts, VrrpStates, type L3Agent } from '@deuteron/backends/agents/routers';
import { DeviceOwner, ROUTER_INTERFACE_OWNERS, selectFrom, storedPortType } from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import { EVERYTHING } from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import { Routers, type Router } from '@deuteron/plugins/router';
import { Injectable } from '@nestjs/common';
import {
  distributedFloatingIp,
  readFloatingIps,
  type AgentFloatingIp,
  type PlacedFloatingIp,
} from './agent-floating-ips.js';
import { readAgentPorts, type AgentPort } from './agent-ports.js';

export interface AgentRouter extends Omit<Router, 'availability_zones'> {
  ha_vr_id: number | null;
  gw_port?: AgentPort;
  /** The host that does SNAT: that of a VRRP router is the active one. */
  gw_port_host: string | null;
  _interfaces: AgentPort[];
  _snat_router_interfaces: AgentPort[];
  _floatingip_agent_interfaces: AgentPort[];
  _floatingips: AgentFloatingIp[];
  _ha_interface?: AgentPort;
  _ha_state?: string;
  /** These three are for floating IPs that have port forwardings. */
  _pf_floatingips: AgentFloatingIp[];
  port_forwardings_fip_set: string[];
  fip_managed_by_port_forwardings: string[];
}

/** A router for one agent, and the host that its ports belong on. There is none until a VRRP host is active. */
export interface HostedRouter {
  readonly router: AgentRouter;
  readonly centralHost: string | undefined;
}

const ROUTER_FIELDS = new Set(['routes', 'external_gateway_info']);

function forwardingsIn(placed: readonly PlacedFloatingIp[]) {
  const floatingIps = placed.map(({ floatingIp }) => floatingIp).filter(({ port_id }) => port_id === null);
  return {
    _pf_floatingips: floatingIps,
    port_forwardings_fip_set: floatingIps.map(({ floating_ip_address }) => `${floating_ip_address}/32`),
    fip_managed_by_port_forwardings: floatingIps.map(({ id }) => id),
  };
}

/** Reads the answer to `sync_routers`, in a number of queries that does not depend on the routers. */
@Injectable()
export class AgentRouters {
  constructor(
    private readonly routers: Routers,
    private readonly l3Agents: L3Agents,
    private readonly hosts: RouterHosts,
    private readonly vrrp: VrrpStates,
  ) {}

  /** Disabled routers are left out, which makes the agent remove them. */
  async read(session: Session, agent: L3Agent, among?: readonly string[]): Promise<HostedRouter[]> {
    const ids = await this.hosts.routerIdsOn(session, agent, among);
    if (ids.length === 0) return [];
    const { routers, extras, routerPorts, agentGateways, floatingIps, agents, boundAgents, instances } = await allNamed(
      {
        routers: this.routers.read(session, { viewer: EVERYTHING, filters: { id: ids }, fields: ROUTER_FIELDS }),
        extras: session.rows(
          selectFrom('routers')
            .leftJoin('router_extra_attributes as extra', 'extra.router_id', 'routers.id')
            .select(['routers.id', 'routers.gw_port_id', 'extra.ha_vr_id'])
            .where('routers.id', 'in', ids),
        ),
        routerPorts: session.rows(
          selectFrom('routerports as rp')
            .select(['rp.router_id', 'rp.port_id', storedPortType('rp').as('type')])
            .where('rp.router_id', 'in', ids)
            .orderBy('rp.port_id'),
        ),
        agentGateways: session.rows(
          selectFrom('ports')
            .select('id')
            .where('device_id', '=', agent.id)
            .where('device_owner', '=', DeviceOwner.floatingIpAgentGateway),
        ),
        floatingIps: readFloatingIps(session, ids),
        agents: this.l3Agents.all(session),
        boundAgents: this.hosts.boundAgents(session, ids),
        instances: this.vrrp.of(session, ids),
      },
    );
    const ownInstances = [...instances.values()].flat().filter((instance) => instance.agent.id === agent.id);
    const ports = await readAgentPorts(session, [
      ...routerPorts.filter(({ type }) => type !== DeviceOwner.vrrp).map(({ port_id }) => port_id),
      ...ownInstances.map(({ port_id }) => port_id),
      ...extras.flatMap(({ gw_port_id }) => gw_port_id ?? []),
      ...agentGateways.map(({ id }) => id),
    ]);

    const extrasByRouter = new Map(extras.map((row) => [row.id, row]));
    const portsByRouter = Map.groupBy(routerPorts, ({ router_id }) => router_id);
    const floatingIpsByRouter = Map.groupBy(floatingIps, ({ floatingIp }) => floatingIp.router_id);
    const agentsByHost = new Map(agents.map((each) => [each.host.toLowerCase(), each]));
    const agentOn = (host: string) => agentsByHost.get(host.toLowerCase());

    return routers.flatMap((stored): HostedRouter[] => {
      const { id, ha, distributed } = stored;
      const instance = ha ? instances.get(id)?.find((each) => each.agent.id === agent.id) : undefined;
      const _ha_interface = ports.get(instance?.port_id ?? '');
      // Only a distributed VRRP router can run on a host that has no VRRP port of it.
      if (!stored.admin_state_up || (ha && !distributed && !_ha_interface)) return [];

      const portsOf = (...types: readonly string[]) =>
        (portsByRouter.get(id) ?? [])
          .flatMap(({ port_id, type }) => (types.includes(type) ? (ports.get(port_id) ?? []) : []))
          .filter(({ fixed_ips }) => fixed_ips.length > 0);
      const gw_port = ports.get(extrasByRouter.get(id)?.gw_port_id ?? '');
      const active = (instances.get(id) ?? []).flatMap((each) => (each.shownState === 'active' ? each.agent.host : []));
      const _interfaces = portsOf(...ROUTER_INTERFACE_OWNERS);
      // Just after a failover two hosts count as active, and the ports are already on the new one.
      const holdsPorts = (host: string) => [gw_port, ..._interfaces].some((port) => port?.['binding:host_id'] === host);
      const centralHost = ha ? (active.find(holdsPorts) ?? active[0]) : boundAgents.get(id)?.[0]?.host;
      const placed = floatingIpsByRouter.get(id) ?? [];
      const router: AgentRouter = {
        ...stored,
        ha_vr_id: extrasByRouter.get(id)?.ha_vr_id ?? 0,
        gw_port,
        gw_port_host: (gw_port && centralHost) ?? null,
        _interfaces,
        _snat_router_interfaces: portsOf(DeviceOwner.snat),
        _floatingip_agent_interfaces: agentGateways
          .flatMap((each) => ports.get(each.id) ?? [])
          .filter(({ network_id }) => distributed && network_id === gw_port?.network_id),
        _floatingips: placed
          .filter(({ floatingIp }) => floatingIp.port_id !== null)
          .flatMap((each) => (distributed ? (distributedFloatingIp(each, agent, agentOn) ?? []) : each.floatingIp)),
        ...(_ha_interface && { _ha_interface, _ha_state: instance?.state }),
        ...forwardingsIn(placed),
      };
      return [{ router, centralHost }];
    });
  }
}
