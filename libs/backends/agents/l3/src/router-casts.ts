import { AgentNotifier, sameHost, type Changes } from '@deuteron/backends/agents/ml2';
import { agentGatewaysOn, L3Agents, RouterHosts, type L3Agent } from '@deuteron/backends/agents/routers';
import type { Port } from '@deuteron/core/ports';
import { DeviceOwner, RouterRow, selectFrom, SubnetRow } from '@deuteron/model';
import { Database, type Session } from '@deuteron/platform/database';
import { RpcClient } from '@deuteron/platform/messaging';
import { allNamed } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { L3_AGENT } from './topics.js';

/** An agent that counts as dead may still listen. If it does not, it reads everything when it comes back. */
const TTL_FOR_THE_DEAD_MS = 60_000;

/** A router, and the hosts that are to read it again or to remove it. */
interface Concern {
  readonly routerId: string;
  readonly hosts: readonly string[];
  /** The hosts that are told as well: those that it is scheduled to, or all that run it. */
  readonly also?: 'scheduled' | 'all';
}

/** keepalived starts only once its port is ACTIVE, so the agent must read the router again then. */
function wiredVrrpPorts(ports: readonly Port[]): Concern[] {
  return ports
    .filter(({ device_owner, status }) => device_owner === DeviceOwner.vrrp && status === 'ACTIVE')
    .map((port) => ({ routerId: port.device_id, hosts: [port['binding:host_id']] }));
}

/** A router's port comes with the MTU and all the subnets of its network. */
async function routersOnChangedNetworks(session: Session, changes: Changes): Promise<string[]> {
  const subnets = await session.find(SubnetRow, { id: changes.idsWithDependents('subnet') });
  const networkIds = [
    ...changes.idsWithDependents('network'),
    ...subnets.map(({ network_id }) => network_id),
    ...changes.events('network_subnets').map(({ about }) => about),
  ];
  if (networkIds.length === 0) return [];
  const rows = await session.rows(
    selectFrom('ports')
      .innerJoin('routerports as rp', 'rp.port_id', 'ports.id')
      .select('rp.router_id')
      .distinct()
      .where('ports.network_id', 'in', networkIds),
  );
  return rows.map(({ router_id }) => router_id);
}

/** Tells L3 agents which routers to read again, and which to remove. */
@Injectable()
export class RouterCasts extends AgentNotifier {
  constructor(
    private readonly db: Database,
    private readonly rpc: RpcClient,
    private readonly l3Agents: L3Agents,
    private readonly hosts: RouterHosts,
  ) {
    super();
  }

  async notify(changes: Changes): Promise<void> {
    await this.#castRouters(changes);
    for (const { about: ext_net_id } of changes.events('agent_gateways_deleted')) {
      const renewed = await this.db.autocommit((session) => agentGatewaysOn(session, ext_net_id));
      if (renewed.length === 0)
        await this.rpc.cast({ ...L3_AGENT, fanout: true }, 'fipnamespace_delete_on_ext_net', { ext_net_id });
    }
  }

  async #castRouters(changes: Changes): Promise<void> {
    const ports = await changes.ports();
    const attached = await this.db.autocommit((session) => routersOnChangedNetworks(session, changes));
    const everywhere = [...changes.idsOf('router'), ...changes.events('router_port').map(({ about }) => about)];
    const concerns: Concern[] = [
      ...[...everywhere, ...attached].map((routerId) => ({ routerId, hosts: [], also: 'all' as const })),
      ...changes.events('router_host').map(({ about, host }) => ({ routerId: about, hosts: [host] })),
      ...changes
        .events('router_floating_ips')
        .map(({ about, hosts }) => ({ routerId: about, hosts, also: 'scheduled' as const })),
      ...wiredVrrpPorts(ports),
    ];
    if (concerns.length === 0) return;
    const { deleted, updated, removed } = await this.db.snapshot((session) => this.#plan(session, concerns));

    for (const router_id of changes.idsOf('router').filter((id) => deleted.has(id)))
      await this.rpc.cast({ ...L3_AGENT, fanout: true }, 'router_deleted', { router_id });
    await Promise.all([
      ...[...updated].map(([agent, ids]) =>
        this.rpc.cast({ ...L3_AGENT, server: agent.host }, 'routers_updated', { routers: [...ids] }, optionsFor(agent)),
      ),
      ...[...removed].flatMap(([agent, ids]) =>
        [...ids].map((router_id) =>
          this.rpc.cast(
            { ...L3_AGENT, server: agent.host },
            'router_removed_from_agent',
            { payload: { router_id } },
            optionsFor(agent),
          ),
        ),
      ),
    ]);
  }

  async #plan(session: Session, concerns: readonly Concern[]) {
    const ids = [...new Set(concerns.map(({ routerId }) => routerId))];
    const { routers, agents, running, scheduled } = await allNamed({
      routers: session.find(RouterRow, { id: ids }),
      agents: this.l3Agents.all(session),
      running: this.hosts.hostsOf(session, ids),
      scheduled: this.hosts.boundAgents(session, ids),
    });
    const deleted = new Set(ids).difference(new Set(routers.map(({ id }) => id)));
    const [updated, removed] = [new Map<L3Agent, Set<string>>(), new Map<L3Agent, Set<string>>()];
    for (const { routerId, hosts, also } of concerns.filter((each) => !deleted.has(each.routerId))) {
      const idsIn = (map: Map<string, L3Agent[]>) => new Set(map.get(routerId)?.map(({ id }) => id));
      const runners = idsIn(running);
      const others = also === 'scheduled' ? idsIn(scheduled) : also && runners;
      for (const agent of agents) {
        if (!agent.serves || !(others?.has(agent.id) || hosts.some((host) => sameHost(host, agent.host)))) continue;
        if (also && !runners.has(agent.id)) continue;
        const casts = runners.has(agent.id) ? updated : removed;
        casts.set(agent, (casts.get(agent) ?? new Set<string>()).add(routerId));
      }
    }
    return { deleted, updated, removed };
  }
}

function optionsFor({ alive }: L3Agent) {
  return alive ? {} : { ttlMs: TTL_FOR_THE_DEAD_MS };
}
