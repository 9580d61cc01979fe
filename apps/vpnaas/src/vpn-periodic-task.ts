import { Dispatcher } from '@deuteron/bus';
import { AgentOptions, VpnServiceRow } from '@deuteron/model';
import { Database, Leases, type LeasedDuty } from '@deuteron/platform/database';
import { RpcClient } from '@deuteron/platform/messaging';
import { ApiError } from '@deuteron/platform/rest';
import { Config, createLogger, Task } from '@deuteron/platform/runtime';
import {
  AgentRelay,
  castToAgent,
  getRouter,
  markDisabledDown,
  routerLock,
  TROUBLES,
  VpnBackend,
  VpnOptions,
  VpnSchedulerOptions,
  type TroubledRouter,
  type VpnAgents,
} from '@deuteron/plugins/vpn';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Gauge } from 'prom-client';

const log = createLogger('vpn');

const troubledRouters = new Gauge({
  name: 'deuteron_vpn_routers_in_trouble',
  help: 'Routers whose VPN services wait for a first agent, have none, have a dead one, or lack its report.',
  labelNames: ['trouble'],
});

/** The rounds that an operator has, after taking a router off one agent, to give it to another. */
const ROUNDS_FOR_A_MANUAL_MOVE = 12;
const MOST_ROUNDS_BETWEEN_TRIES = 64;

/** Rounds 2, 4, 8 and so on, and then at a steady pace. */
function isDueAgain(rounds: number): boolean {
  return rounds > 1 && (Number.isInteger(Math.log2(rounds)) || rounds % MOST_ROUNDS_BETWEEN_TRIES === 0);
}

/** Schedules routers, fails them over, and reminds agents of pending reports. The copy that holds the lease runs it. */
@Injectable()
export class VpnPeriodicTask implements OnApplicationBootstrap, LeasedDuty {
  readonly #options: VpnSchedulerOptions;
  readonly #everyMs: number;
  readonly #downTimeMs: number;
  readonly #task: Task;
  /** For how many rounds in a row each router has had its trouble. */
  #rounds = new Map<string, number>();

  constructor(
    private readonly db: Database,
    private readonly leases: Leases,
    private readonly dispatcher: Dispatcher,
    private readonly rpc: RpcClient,
    private readonly relay: AgentRelay,
    private readonly backend: VpnBackend,
    config: Config,
  ) {
    this.#options = config.get(VpnSchedulerOptions);
    this.#everyMs = config.get(VpnOptions).vpn_check_interval * 1000;
    this.#downTimeMs = config.get(AgentOptions).agent_down_time * 1000;
    this.#task = new Task('check VPN agents', () => this.#round(), { everyMs: this.#everyMs });
  }

  onApplicationBootstrap(): void {
    this.leases.runWhileHeld('vpn-agents', this.relay, this);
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
    const { troubled, anyAgentAlive } = await this.db.snapshot((session) => this.backend.survey(session));
    for (const trouble of TROUBLES)
      troubledRouters.set({ trouble }, troubled.filter((each) => each.trouble === trouble).length);

    const before = this.#rounds;
    this.#rounds = new Map();
    for (const each of anyAgentAlive ? troubled : []) {
      const key = `${each.router_id} ${each.trouble}`;
      const rounds = (before.get(key) ?? 0) + 1;
      this.#rounds.set(key, rounds);
      await this.#handle(each, rounds);
    }
  }

  async #handle(router: TroubledRouter, rounds: number): Promise<void> {
    const { agents } = this.backend;
    if (router.trouble === 'pending') {
      if (rounds >= this.backend.roundsBeforeReminder && isDueAgain(rounds))
        await this.#remind(router.router_id, rounds);
    } else if (agents && this.#maySchedule(router, rounds)) {
      await this.#schedule(agents, router.router_id, rounds);
    }
  }

  async #remind(router_id: string, rounds: number): Promise<void> {
    if (!this.backend.agents) await this.db.transaction('settle_disabled_vpn', (tx) => markDisabledDown(tx, router_id));
    for (const host of await this.db.snapshot((session) => this.backend.hostsOf(session, router_id)))
      await castToAgent(this.rpc, { method: 'vpnservice_updated', host, router_id }, this.#everyMs * rounds);
  }

  #maySchedule({ trouble, left_with_chassis }: TroubledRouter, rounds: number): boolean {
    if (trouble === 'dead_agent') {
      // An agent is dead as soon as its chassis leaves Southbound, but gets as long to return as a silent one does.
      const mayReturn = left_with_chassis && (rounds - 1) * this.#everyMs < this.#downTimeMs;
      return this.#options.allow_automatic_vpnagent_failover && !mayReturn;
    }
    return this.#options.vpn_auto_schedule && (trouble === 'waiting' || rounds > ROUNDS_FOR_A_MANUAL_MOVE);
  }

  /** An attempt that changes nothing is rolled back, so that it does not revise the router round after round. */
  async #schedule(agents: VpnAgents, routerId: string, rounds: number): Promise<void> {
    try {
      const { host } = await this.dispatcher.transaction('place_vpn', async (tx) => {
        const { router, services } = await tx.lock(routerLock(routerId), () => ({
          router: getRouter(tx, routerId),
          services: tx.count(VpnServiceRow, { router_id: routerId }),
        }));
        const failover = this.#options.allow_automatic_vpnagent_failover;
        const agent = services > 0 ? await agents.schedule(tx, router, { failover }) : undefined;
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
