import { Dispatcher } from '@deuteron/bus';
import { OvnAgentType, VpnServiceRow } from '@deuteron/model';
import { Database, Leases, sql, type LeasedDuty } from '@deuteron/platform/database';
import { RpcClient } from '@deuteron/platform/messaging';
import { ApiError, Features } from '@deuteron/platform/rest';
import { Config, createLogger, Task } from '@deuteron/platform/runtime';
import { AgentRelay, castToAgent, claimRouter, PENDING, VpnOptions, VpnSchedulerOptions } from '@deuteron/plugins/vpn';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Gauge } from 'prom-client';
import { VpnHosting } from './vpn-hosting.js';

const log = createLogger('vpn');

const TROUBLES = ['waiting', 'unhosted', 'dead_agent', 'pending'] as const;
type Trouble = (typeof TROUBLES)[number];

const troubledRouters = new Gauge({
  name: 'deuteron_vpn_routers_in_trouble',
  help: 'Routers whose VPN services wait for a first agent, have none, have a dead one, or lack its report.',
  labelNames: ['trouble'],
});

/** The rounds that an operator has, after taking a router off one agent, to give it to another. */
const ROUNDS_FOR_A_MANUAL_MOVE = 12;
const MOST_ROUNDS_BETWEEN_TRIES = 64;

interface Troubled {
  router_id: string;
  host: string | null;
  trouble: Trouble;
}

const SURVEY = sql`
  SELECT service.router_id, agent.host, CASE
      WHEN NOT gateway.status <=> 'ACTIVE' THEN 'waiting'
      WHEN agent.id IS NULL THEN 'unhosted'
      WHEN NOT agent.alive THEN 'dead_agent'
      WHEN MAX(c.status IN (${PENDING}) OR (c.id IS NOT NULL AND service.status IN (${PENDING}))) THEN 'pending'
    END AS trouble
  FROM vpnservices service
    LEFT JOIN ipsec_site_connections c ON c.vpnservice_id = service.id
    LEFT JOIN vpn_ext_gws gateway ON gateway.router_id = service.router_id
    LEFT JOIN routervpnagentbindings binding ON binding.router_id = service.router_id
    LEFT JOIN deuteron_ovn_agents agent ON agent.id = binding.vpn_agent_id
  GROUP BY service.router_id HAVING trouble IS NOT NULL`;

/** Rounds 2, 4, 8 and so on, and then at a steady pace. */
function isDueAgain(rounds: number): boolean {
  return rounds > 1 && (Number.isInteger(Math.log2(rounds)) || rounds % MOST_ROUNDS_BETWEEN_TRIES === 0);
}

/** Does what no request will: it schedules, fails over, and reminds agents. The copy that holds the lease runs it. */
@Injectable()
export class VpnPeriodicTask implements OnApplicationBootstrap, LeasedDuty {
  readonly #options: VpnSchedulerOptions;
  readonly #everyMs: number;
  readonly #task: Task;
  /** For how many rounds in a row each router has had its trouble. */
  #rounds = new Map<string, number>();

  constructor(
    private readonly db: Database,
    private readonly leases: Leases,
    private readonly dispatcher: Dispatcher,
    private readonly rpc: RpcClient,
    private readonly relay: AgentRelay,
    private readonly hosting: VpnHosting,
    private readonly features: Features,
    config: Config,
  ) {
    this.#options = config.get(VpnSchedulerOptions);
    this.#everyMs = config.get(VpnOptions).vpn_check_interval * 1000;
    this.#task = new Task('oversee VPNs', () => this.#round(), { everyMs: this.#everyMs });
  }

  onApplicationBootstrap(): void {
    if (this.features.has('vpnaas')) this.leases.runWhileHeld('vpn-agents', this.relay, this);
  }

  start(): void {
    this.#task.start();
  }

  /** A standby reports no counts, since an old one would pass for a current one. */
  async stop(): Promise<void> {
    await this.#task.stop();
    this.#rounds.clear();
    troubledRouters.reset();
  }

  async #round(): Promise<void> {
    const [troubled, liveAgent] = await this.db.snapshot((session) =>
      Promise.all([
        session.rows<Troubled>(SURVEY),
        session.row(sql`SELECT id FROM deuteron_ovn_agents WHERE agent_type = ${OvnAgentType.vpn} AND alive LIMIT 1`),
      ]),
    );
    for (const trouble of TROUBLES)
      troubledRouters.set({ trouble }, troubled.filter((each) => each.trouble === trouble).length);

    const before = this.#rounds;
    this.#rounds = new Map();
    for (const each of liveAgent ? troubled : []) {
      const key = `${each.router_id} ${each.trouble}`;
      const rounds = (before.get(key) ?? 0) + 1;
      this.#rounds.set(key, rounds);
      await this.#attend(each, rounds);
    }
  }

  async #attend({ router_id, host, trouble }: Troubled, rounds: number): Promise<void> {
    if (trouble !== 'pending') {
      if (this.#mayPlace(trouble, rounds)) await this.#place(router_id, rounds);
    } else if (host !== null && isDueAgain(rounds)) {
      await castToAgent(this.rpc, { method: 'vpnservice_updated', host, router_id }, this.#everyMs * rounds);
    }
  }

  #mayPlace(trouble: Trouble, rounds: number): boolean {
    if (trouble === 'dead_agent') return this.#options.allow_automatic_vpnagent_failover;
    return this.#options.vpn_auto_schedule && (trouble === 'waiting' || rounds > ROUNDS_FOR_A_MANUAL_MOVE);
  }

  /** An attempt that changes nothing is rolled back, so that it does not revise the router round after round. */
  async #place(routerId: string, rounds: number): Promise<void> {
    try {
      const { host } = await this.dispatcher.transaction('place_vpn', async (tx) => {
        const [router, services] = await Promise.all([
          claimRouter(tx, routerId),
          tx.count(VpnServiceRow, { router_id: routerId }),
        ]);
        const failover = this.#options.allow_automatic_vpnagent_failover;
        const agent = services > 0 ? await this.hosting.place(tx, router, { failover }) : undefined;
        if (!agent?.alive) throw new ApiError(409, 'RouterReschedulingFailed', 'No live agent is in its zones.');
        return agent;
      });
      log.info({ router_id: routerId, host }, 'Placed the VPN services of a router');
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (isDueAgain(rounds)) log.warn(`The VPN services of router ${routerId} cannot be placed. ${error.message}`);
    }
  }
}
