import { DeviceOwner, L3AgentBindingRow, selectFrom } from '@deuteron/model';
import { sql, STRAIGHT_JOIN, type Session } from '@deuteron/platform/database';
import { allNamed, Config } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import type { Expression } from 'kysely';
import { L3Agents, runsDistributed, type L3Agent } from './l3-agents.js';
import { RouterModeOptions } from './options.js';

/** A subnet that a distributed router is on. */
interface Attachment {
  readonly router_id: string;
  readonly network_id: string;
  readonly subnet_id: string;
}

/** A host that has, or is about to get, a serviced port on a subnet. */
interface Presence {
  readonly subnet_id: string;
  readonly host: string;
}

const distributedInterfaces = selectFrom('routerports as rp')
  .innerJoin('ports as p', 'p.id', 'rp.port_id')
  .where('p.device_owner', '=', DeviceOwner.distributedInterface);

const attachments = distributedInterfaces
  .innerJoin('ipallocations as ip', 'ip.port_id', 'p.id')
  .select(['rp.router_id', 'p.network_id', 'ip.subnet_id']);

type Ids = readonly string[] | Expression<string>;

function routersOn(networkIds: Ids) {
  return distributedInterfaces.select('rp.router_id').where('p.network_id', 'in', networkIds);
}

/** The given routers, if they are distributed, and the distributed routers that share a network with one of them. */
function withNeighbours(routerIds: Ids) {
  return routersOn(distributedInterfaces.select('p.network_id').where('rp.router_id', 'in', routerIds).$asScalar());
}

const MIGRATING_TO = sql<string | null>`JSON_VALUE(NULLIF(binding.profile, ''), '$.migrating_to')`;

const unique = <T>(values: Iterable<T>): T[] => [...new Set(values)];

/**
 * The agents that must run each distributed router. One network's routers run together, since traffic may
 * pass from one to the next: each runs wherever one of them is bound or has a serviced port.
 */
function distributedHosts(
  agents: readonly L3Agent[],
  attached: readonly Attachment[],
  bindings: readonly L3AgentBindingRow[],
  presences: readonly Presence[],
): (routerId: string) => L3Agent[] {
  const capable = agents.filter(runsDistributed);
  const byHost = new Map(capable.map(({ host, id }) => [host.toLowerCase(), id]));
  const onSubnet = Map.groupBy(presences, ({ subnet_id }) => subnet_id);
  const boundTo = Map.groupBy(bindings, ({ router_id }) => router_id);
  const byRouter = Map.groupBy(attached, ({ router_id }) => router_id);
  const neededOn = new Map<string, Set<string>>();
  for (const [routerId, own] of byRouter) {
    const needed = new Set([
      ...(boundTo.get(routerId) ?? []).map(({ l3_agent_id }) => l3_agent_id),
      ...own
        .flatMap(({ subnet_id }) => onSubnet.get(subnet_id) ?? [])
        .flatMap(({ host }) => byHost.get(host.toLowerCase()) ?? []),
    ]);
    for (const { network_id } of own)
      neededOn.set(network_id, needed.union(neededOn.get(network_id) ?? new Set<string>()));
  }
  return (routerId) => {
    const own = byRouter.get(routerId) ?? [];
    return capable.filter(({ id }) => own.some(({ network_id }) => neededOn.get(network_id)?.has(id)));
  };
}

/** Where routers run. The hosts of a distributed router are computed, and only its SNAT host is stored. */
@Injectable()
export class RouterHosts {
  /** Beside `compute:*`, the owners of the ports that need a distributed router on their host. */
  readonly servicedOwners: readonly string[];

  constructor(
    private readonly agents: L3Agents,
    config: Config,
  ) {
    const forDhcp = config.get(RouterModeOptions).host_dvr_for_dhcp;
    this.servicedOwners = ['trunk:subport', ...(forDhcp ? [DeviceOwner.dhcp] : [])];
  }

  isServiced(deviceOwner: string): boolean {
    return deviceOwner.startsWith('compute:') || this.servicedOwners.includes(deviceOwner);
  }

  /** The agents that routers were scheduled to, in the order of their bindings. */
  async boundAgents(session: Session, routerIds: readonly string[]): Promise<Map<string, L3Agent[]>> {
    if (routerIds.length === 0) return new Map();
    const { agents, bindings } = await allNamed({
      agents: this.agents.all(session),
      bindings: session.find(L3AgentBindingRow, { router_id: routerIds }),
    });
    const boundTo = boundHosts(agents, bindings);
    return new Map(routerIds.map((id) => [id, boundTo(id)]));
  }

  /** Every agent that should run each router, even one that is dead or disabled. */
  async hostsOf(session: Session, routerIds: readonly string[]): Promise<Map<string, L3Agent[]>> {
    if (routerIds.length === 0) return new Map();
    const { agents, attached } = await allNamed({
      agents: this.agents.all(session),
      attached: attachmentsAround(session, routerIds),
    });
    const { bindings, presences } = await allNamed({
      bindings: session.find(L3AgentBindingRow, {
        router_id: unique([...routerIds, ...attached.map(({ router_id }) => router_id)]),
      }),
      presences: this.#presences(session, attached),
    });
    const [bound, computed] = [boundHosts(agents, bindings), distributedHosts(agents, attached, bindings, presences)];
    return new Map(routerIds.map((id) => [id, unique([...bound(id), ...computed(id)])]));
  }

  /** The routers that an agent should run, among the given ones or all. */
  async routerIdsOn(session: Session, agent: L3Agent, among?: readonly string[]): Promise<string[]> {
    if (!agent.serves || among?.length === 0) return [];
    const { bindings, attached } = await allNamed({
      bindings: session.find(L3AgentBindingRow, { l3_agent_id: agent.id }),
      attached: runsDistributed(agent) ? attachmentsAround(session, among) : [],
    });
    const computed = distributedHosts(
      [agent],
      attached,
      bindings,
      await this.#presences(session, attached, agent.host),
    );
    const ids = unique([
      ...bindings.map(({ router_id }) => router_id),
      ...unique(attached.map(({ router_id }) => router_id)).filter((id) => computed(id).length > 0),
    ]);
    const wanted = among && new Set(among);
    return wanted ? ids.filter((id) => wanted.has(id)) : ids;
  }

  /** The distributed routers that a serviced port on each network may bring to its host. */
  async distributedOn(session: Session, networkIds: readonly string[]): Promise<Map<string, string[]>> {
    if (networkIds.length === 0) return new Map();
    const attached = await session.rows(
      attachments.where('rp.router_id', 'in', withNeighbours(routersOn(networkIds).$asScalar())),
    );
    const byNetwork = Map.groupBy(attached, ({ network_id }) => network_id);
    const byRouter = Map.groupBy(attached, ({ router_id }) => router_id);
    const routerIdsOn = (networkId: string) => (byNetwork.get(networkId) ?? []).map(({ router_id }) => router_id);
    return new Map(
      networkIds.map((id) => {
        const networks = routerIdsOn(id).flatMap((routerId) => byRouter.get(routerId) ?? []);
        return [id, unique(unique(networks.map(({ network_id }) => network_id)).flatMap(routerIdsOn))];
      }),
    );
  }

  /** The distributed routers that share a network with one. */
  async neighboursOf(session: Session, routerId: string): Promise<string[]> {
    const rows = await session.rows(withNeighbours([routerId]).distinct());
    return rows.map(({ router_id }) => router_id).filter((id) => id !== routerId);
  }

  /** An inactive binding counts, as does `migrating_to`, so that the router is ready when a server arrives. */
  async #presences(session: Session, attached: readonly Attachment[], onlyHost?: string): Promise<Presence[]> {
    if (attached.length === 0) return [];
    const all = selectFrom('ipallocations as ip')
      .modifyFront(STRAIGHT_JOIN)
      .innerJoin('ports as p', 'p.id', 'ip.port_id')
      .innerJoin('ml2_port_bindings as binding', 'binding.port_id', 'p.id')
      .select(['ip.subnet_id', 'binding.host', MIGRATING_TO.as('migrating_to')])
      .distinct()
      .where('ip.subnet_id', 'in', unique(attached.map(({ subnet_id }) => subnet_id)))
      .where((eb) =>
        eb.or([sql<boolean>`p.device_owner LIKE BINARY 'compute:%'`, eb('p.device_owner', 'in', this.servicedOwners)]),
      );
    const rows = await session.rows(
      onlyHost === undefined
        ? all
        : all.where((eb) => eb.or([eb('binding.host', '=', onlyHost), eb(MIGRATING_TO, 'is not', null)])),
    );
    return rows.flatMap(({ subnet_id, host, migrating_to }) =>
      [host, migrating_to ?? ''].filter(Boolean).map((each) => ({ subnet_id, host: each })),
    );
  }
}

function attachmentsAround(session: Session, routerIds: readonly string[] | undefined): Promise<Attachment[]> {
  return session.rows(routerIds ? attachments.where('rp.router_id', 'in', withNeighbours(routerIds)) : attachments);
}

function boundHosts(agents: readonly L3Agent[], bindings: readonly L3AgentBindingRow[]): (id: string) => L3Agent[] {
  const byId = new Map(agents.map((agent) => [agent.id, agent]));
  const byRouter = Map.groupBy(
    bindings.toSorted((a, b) => a.binding_index - b.binding_index),
    ({ router_id }) => router_id,
  );
  return (id) => (byRouter.get(id) ?? []).flatMap(({ l3_agent_id }) => byId.get(l3_agent_id) ?? []);
}
