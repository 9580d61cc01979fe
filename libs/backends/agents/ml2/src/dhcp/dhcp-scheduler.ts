import { OVS_AGENT, ovsHostOf, reaches } from '@deuteron/backends/agents/drivers';
import { Dispatcher } from '@deuteron/bus';
import { childrenOf } from '@deuteron/core/resources';
import { DhcpHosts, type DhcpHosting } from '@deuteron/core/agents';
import {
  AgentOptions,
  AgentRow,
  DhcpAgentBindingRow,
  Locks,
  MechanismOptions,
  OVS_DRIVER,
  reportedWithin,
  SegmentHostRow,
  SegmentRow,
  selectFrom,
  RpcAgentType,
  storedZoneHints,
} from '@deuteron/model';
import { Database, sql, STRAIGHT_JOIN, type Session, type Transaction } from '@deuteron/platform/database';
import { Features } from '@deuteron/platform/rest';
import { allNamed, BoolOption, Config, createLogger, IntOption, Section } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { Min } from 'class-validator';
import { sameHost } from '../provisioning.js';
import { DhcpPorts } from './dhcp-ports.js';

const log = createLogger('dhcp');

@Section('DEFAULT')
export class DhcpSchedulerOptions {
  @BoolOption('Give networks that lack DHCP agents to an agent that asks for its networks.')
  network_auto_schedule = true;

  @IntOption('How many DHCP agents serve a network, or each segment of a routed one.')
  @Min(1)
  dhcp_agents_per_network = 1;

  @BoolOption('Move the networks of a dead DHCP agent to live ones.')
  allow_automatic_dhcp_failover = true;
}

type Candidate = AgentRow & { networks: number };

/** Each network, or segment of a routed network, that has a subnet with DHCP. */
function needsOf(session: Session, networkIds?: readonly string[]) {
  const all = selectFrom('subnets')
    .innerJoin('networks', 'networks.id', 'network_id')
    .select(['network_id', 'segment_id', 'availability_zone_hints'])
    .distinct()
    .where('enable_dhcp', '=', true);
  return session.rows(networkIds ? all.where('network_id', 'in', networkIds) : all);
}

/** Tells whether the Open vSwitch agent beside a DHCP agent could plug that agent's port into a network. */
async function readPluggable(session: Session, networkIds: readonly string[], dhcpHosts: readonly string[]) {
  const { switches, segmentsOf } = await allNamed({
    switches: session.find(AgentRow, { agent_type: OVS_AGENT, host: dhcpHosts }),
    segmentsOf: childrenOf(session, SegmentRow, 'network_id', networkIds),
  });
  const reported = new Map(switches.map(({ host, configurations }) => [host.toLowerCase(), ovsHostOf(configurations)]));
  return (networkId: string, host: string): boolean => {
    const ovs = reported.get(host.toLowerCase());
    // One that has not reported yet may well reach it, and the port is bound once it does.
    return !ovs || segmentsOf(networkId).some((segment) => reaches(ovs, segment));
  };
}

/** The agent with the fewest networks, in a zone that does not serve the network yet if there is one. */
function best(candidates: readonly Candidate[], serving: readonly Candidate[]): Candidate | undefined {
  const crowding = (agent: Candidate) =>
    serving.filter((each) => each.availability_zone === agent.availability_zone).length;
  return candidates.toSorted((a, b) => crowding(a) - crowding(b) || a.networks - b.networks)[0];
}

@Injectable()
export class DhcpScheduler {
  readonly #options: DhcpSchedulerOptions;
  readonly #downTime: number;
  readonly #usesOvs: boolean;

  constructor(
    private readonly db: Database,
    private readonly dispatcher: Dispatcher,
    private readonly hosts: DhcpHosts,
    private readonly ports: DhcpPorts,
    private readonly features: Features,
    config: Config,
  ) {
    this.#options = config.get(DhcpSchedulerOptions);
    this.#downTime = config.get(AgentOptions).agent_down_time;
    this.#usesOvs = config.get(MechanismOptions).mechanism_drivers.includes(OVS_DRIVER);
  }

  async schedule(networkIds: readonly string[]): Promise<void> {
    if (networkIds.length === 0) return;
    await this.dispatcher.transaction('schedule_dhcp', (tx) => this.#fill(tx, networkIds));
  }

  /** Nearly every network has its agents already, so this takes no lock until it has found one that lacks some. */
  async replenish(networkIds: readonly string[]): Promise<void> {
    if (networkIds.length === 0) return;
    const { agents, needs, hostsOf } = await this.db.autocommit((session) =>
      allNamed({
        agents: session.count(AgentRow, { agent_type: RpcAgentType.dhcp, admin_state_up: true }),
        needs: needsOf(session, networkIds),
        hostsOf: childrenOf(session, DhcpAgentBindingRow, 'network_id', networkIds),
      }),
    );
    const wanted = Math.min(agents, this.#options.dhcp_agents_per_network);
    await this.schedule(needs.map(({ network_id }) => network_id).filter((id) => hostsOf(id).length < wanted));
  }

  /** For an agent that is asking for its networks. */
  async offerTo(host: string): Promise<void> {
    if (this.#options.network_auto_schedule)
      await this.dispatcher.transaction('schedule_dhcp', (tx) => this.#fill(tx, undefined, host));
  }

  /** A network leaves a silent agent only for a live one, so an outage that silences them all moves nothing. */
  async failOver(): Promise<void> {
    if (!this.#options.allow_automatic_dhcp_failover) return;
    const stranded = await this.db.autocommit((session) =>
      session.rows(
        selectFrom('agents')
          .modifyFront(STRAIGHT_JOIN)
          .innerJoin('networkdhcpagentbindings', 'dhcp_agent_id', 'agents.id')
          .select(['network_id', 'dhcp_agent_id'])
          .where('admin_state_up', '=', true)
          .where((eb) => eb.not(reportedWithin(2 * this.#downTime))),
      ),
    );
    if (stranded.length === 0) return;
    const added = await this.dispatcher.transaction('fail_over_dhcp', (tx) => this.#move(tx, stranded));
    for (const { network_id, agent } of added)
      log.info(`Network ${network_id} moved from a dead DHCP agent to ${agent.host}`);
  }

  async #move(tx: Transaction, stranded: readonly Omit<DhcpAgentBindingRow, 'binding_index'>[]) {
    const added = await this.#fill(
      tx,
      stranded.map(({ network_id }) => network_id),
    );
    const moved = new Set(added.map(({ network_id }) => network_id));
    for (const { dhcp_agent_id, network_id } of stranded) {
      if (!moved.has(network_id) || !(await tx.findOne(DhcpAgentBindingRow, { dhcp_agent_id, network_id }))) continue;
      await this.ports.reserve(tx, await this.hosts.remove(tx, dhcp_agent_id, network_id));
    }
    return added;
  }

  async #fill(tx: Transaction, networkIds?: readonly string[], onlyHost?: string): Promise<DhcpHosting[]> {
    if (!this.features.has('dhcp_agent_scheduler')) return [];
    const { agents, needs, bindings } = await tx.lock(Locks.named('dhcp_hosts'), () => ({
      agents: this.#present(tx),
      needs: needsOf(tx, networkIds),
      bindings: tx.find(DhcpAgentBindingRow, networkIds && { network_id: networkIds }),
    }));
    const reach = await tx.find(SegmentHostRow, { segment_id: needs.flatMap(({ segment_id }) => segment_id ?? []) });
    const isPluggable = this.#usesOvs
      ? await readPluggable(
          tx,
          needs.map(({ network_id }) => network_id),
          agents.map(({ host }) => host),
        )
      : () => true;
    const hosted = new Set(bindings.map(({ network_id, dhcp_agent_id }) => `${network_id} ${dhcp_agent_id}`));
    const added = [];
    for (const { network_id, segment_id, availability_zone_hints } of needs) {
      const zones = storedZoneHints(availability_zone_hints);
      const hosts = (agent: Candidate) => hosted.has(`${network_id} ${agent.id}`);
      const near = agents.filter(
        ({ host }) =>
          segment_id === null || reach.some((row) => row.segment_id === segment_id && sameHost(row.host, host)),
      );
      const willing = near.filter(
        ({ alive, host, availability_zone }) =>
          alive &&
          isPluggable(network_id, host) &&
          sameHost(host, onlyHost ?? host) &&
          (zones.length === 0 || zones.includes(availability_zone ?? '')),
      );
      while (near.filter(hosts).length < this.#options.dhcp_agents_per_network) {
        const agent = best(
          willing.filter((each) => !hosts(each)),
          near.filter(hosts),
        );
        if (!agent) break;
        added.push(await this.hosts.add(tx, agent.id, network_id));
        hosted.add(`${network_id} ${agent.id}`);
        agent.networks += 1;
      }
    }
    return added;
  }

  /** An agent that has only just fallen silent gets no more networks, but still counts for those that it has. */
  #present(session: Session) {
    return session.rows(
      selectFrom('agents')
        .selectAll()
        .select([
          reportedWithin(this.#downTime).as('alive'),
          sql<number>`(SELECT COUNT(*) FROM networkdhcpagentbindings WHERE dhcp_agent_id = agents.id)`.as('networks'),
        ])
        .where('agent_type', '=', RpcAgentType.dhcp)
        .where('admin_state_up', '=', true)
        .where(reportedWithin(2 * this.#downTime)),
    );
  }
}
