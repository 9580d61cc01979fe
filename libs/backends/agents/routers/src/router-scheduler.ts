import { Dispatcher } from '@deuteron/bus';
import { L3AgentBindingRow, Locks, recordChange, RouterRow, selectFrom } from '@deuteron/model';
import { Database, sql, type Session, type Transaction } from '@deuteron/platform/database';
import { allNamed, Config, createLogger, messageOf, Unavailable } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { chooseAgents, type Candidate } from './choose-agents.js';
import { HostChanges } from './host-changes.js';
import { L3Agents, takesBindings } from './l3-agents.js';
import { readHostedRouter, type HostedRouter } from './modes.js';
import { RouterSchedulerOptions } from './options.js';
import { RouterBindings } from './router-bindings.js';

const log = createLogger('l3');

const idsOf = (agents: readonly Candidate[]): string[] => agents.map(({ id }) => id);

/** Chooses the L3 agents of routers. */
@Injectable()
export class RouterScheduler {
  readonly #autoSchedules: boolean;
  readonly #vrrpHosts: number;

  constructor(
    private readonly db: Database,
    private readonly dispatcher: Dispatcher,
    private readonly agents: L3Agents,
    private readonly bindings: RouterBindings,
    private readonly changes: HostChanges,
    config: Config,
  ) {
    const { router_auto_schedule, max_l3_agents_per_router } = config.get(RouterSchedulerOptions);
    this.#autoSchedules = router_auto_schedule;
    this.#vrrpHosts = max_l3_agents_per_router || Number.MAX_SAFE_INTEGER;
  }

  /** Gives a locked router the hosts that it lacks, as far as there are agents for it. */
  async schedule(tx: Transaction, router: HostedRouter, onlyAgentId?: string): Promise<void> {
    const { all, hosts } = await this.#read(tx, router);
    const candidates = all.filter(({ id }) => id === (onlyAgentId ?? id));
    const chosen = chooseAgents(router, candidates, hosts, (router.ha ? this.#vrrpHosts : 1) - hosts.length);
    if (chosen.length > 0 || router.ha) await this.bindings.set(tx, router, idsOf([...hosts, ...chosen]));
  }

  /** For an agent that is asking for its routers. */
  async offerTo(host: string): Promise<void> {
    if (!this.#autoSchedules) return;
    const { agent, lacking } = await this.db.snapshot(async (session) => {
      const agent = await this.agents.onHost(session, host);
      const willing = agent?.alive && agent.admin_state_up && takesBindings(agent);
      return { agent, lacking: willing ? await this.#lackingHosts(session, agent.id) : [] };
    });
    await this.#forEach(lacking, (tx, router) => this.schedule(tx, router, agent?.id));
  }

  /** A router leaves a lost agent only for a live one, so an outage that silences them all moves nothing. */
  async failOver(): Promise<void> {
    const stranded = await this.db.snapshot(async (session) => {
      const lost = (await this.agents.all(session)).filter((agent) => agent.lost && agent.admin_state_up);
      return session.find(L3AgentBindingRow, { l3_agent_id: lost.map(({ id }) => id) });
    });
    await this.#forEach([...new Set(stranded.map(({ router_id }) => router_id))], async (tx, router) => {
      const { all, hosts } = await this.#read(tx, router);
      const lost = hosts.filter((agent) => agent.lost && agent.admin_state_up);
      const working = hosts.filter((agent) => !lost.includes(agent));
      const chosen = chooseAgents(router, all, working, lost.length);
      if (chosen.length === 0) return;
      await this.bindings.set(tx, router, idsOf([...working, ...lost.slice(chosen.length), ...chosen]));
      // Its other hosts must hear too, since the SNAT host of a distributed router has changed.
      recordChange(tx, 'router', [router.id]);
      log.info(`Router ${router.id} moves from a dead L3 agent to ${chosen.map(({ host }) => host).join(' and ')}`);
    });
  }

  /** Each router has a transaction of its own, so that one that cannot be placed does not hold up the others. */
  async #forEach(
    routerIds: readonly string[],
    place: (tx: Transaction, router: HostedRouter) => Promise<void>,
  ): Promise<void> {
    for (const id of routerIds) {
      try {
        await this.dispatcher.transaction('schedule_router', async (tx) => {
          const router = await tx.lock(Locks.exclusive(RouterRow, [id]), () => readHostedRouter(tx, id));
          if (router) await this.changes.following(tx, router, () => place(tx, router));
        });
      } catch (error) {
        if (error instanceof Unavailable) throw error;
        log.warn(`Router ${id} could not be scheduled: ${messageOf(error)}`);
      }
    }
  }

  async #lackingHosts(session: Session, agentId: string): Promise<string[]> {
    const rows = await session.rows(
      selectFrom('routers')
        .leftJoin('router_extra_attributes as extra', 'extra.router_id', 'routers.id')
        .leftJoin('routerl3agentbindings as binding', 'binding.router_id', 'routers.id')
        .select('routers.id')
        .groupBy(['routers.id', 'extra.ha'])
        .having(sql<boolean>`COUNT(binding.l3_agent_id) < IF(extra.ha, ${this.#vrrpHosts}, 1)`)
        .having(sql<boolean>`NOT MAX(binding.l3_agent_id <=> ${agentId})`),
    );
    return rows.map(({ id }) => id);
  }

  async #read(session: Session, { id }: HostedRouter): Promise<{ all: Candidate[]; hosts: Candidate[] }> {
    const { agents, loads, bindings } = await allNamed({
      agents: this.agents.all(session),
      loads: session.rows(
        selectFrom('routerl3agentbindings')
          .select(({ fn }) => ['l3_agent_id', fn.countAll<number>().as('routers')])
          .groupBy('l3_agent_id'),
      ),
      bindings: session.find(L3AgentBindingRow, { router_id: id }),
    });
    const loadOf = new Map(loads.map(({ l3_agent_id, routers }) => [l3_agent_id, routers]));
    const all = agents.map((agent) => ({ ...agent, routers: loadOf.get(agent.id) ?? 0 }));
    return { all, hosts: all.filter((agent) => bindings.some(({ l3_agent_id }) => l3_agent_id === agent.id)) };
  }
}
