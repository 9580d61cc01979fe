import {
  areRpcAgentsServed,
  RPC_AGENTS,
  RPC_AGENTS_NOTICED_MS,
  SRIOV_VIFS,
  SriovVif,
} from '@deuteron/backends/agents/drivers';
import { DhcpCasts, DhcpScheduler, Provisioning } from '@deuteron/backends/agents/ml2';
import { Dispatcher } from '@deuteron/bus';
import {
  AgentOptions,
  leasedByAgent,
  MechanismOptions,
  PortBlock,
  renewRpcAgentsServed,
  reportedWithin,
  selectFrom,
  SRIOV_DRIVER,
  RpcAgentType,
} from '@deuteron/model';
import { Database, STRAIGHT_JOIN, type LeasedDuty } from '@deuteron/platform/database';
import { allNamed, Config, Task } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';

/** A round apart, every service has noticed that agents are served. */
const ROUND_MS = RPC_AGENTS_NOTICED_MS;
const ROUNDS_BETWEEN_REMINDERS = 15;

interface DhcpAgent {
  host: string;
  admin_state_up: boolean;
}

/** Keeps the other services recording changes for the agents, and does the work that no change starts. */
@Injectable()
export class PeriodicTask implements LeasedDuty {
  readonly #task = new Task('look after RPC agents', () => this.#round(), { everyMs: ROUND_MS });
  readonly #bindsSriov: boolean;
  readonly #downTime: number;
  /** The hosts of the DHCP agents that were alive a round ago. */
  #alive: Set<string> | undefined;
  /** Changes went unrecorded while no agent was served. They are made up for from this time on. */
  #catchUpAt = Infinity;
  #rounds = 0;

  constructor(
    private readonly db: Database,
    private readonly dispatcher: Dispatcher,
    private readonly scheduler: DhcpScheduler,
    private readonly dhcp: DhcpCasts,
    private readonly provisioning: Provisioning,
    config: Config,
  ) {
    this.#bindsSriov = config.get(MechanismOptions).mechanism_drivers.includes(SRIOV_DRIVER);
    this.#downTime = config.get(AgentOptions).agent_down_time;
  }

  start(): void {
    this.#alive = undefined;
    this.#task.start();
  }

  stop(): Promise<void> {
    return this.#task.stop();
  }

  async #round(): Promise<void> {
    const { served, agents } = await this.db.snapshot((session) =>
      allNamed({
        served: areRpcAgentsServed(session),
        agents: session.rows(
          selectFrom('agents')
            .select(['host', 'admin_state_up'])
            .where('agent_type', '=', RpcAgentType.dhcp)
            .where(reportedWithin(this.#downTime)),
        ),
      }),
    );
    if (agents.length > 0 || this.#bindsSriov) {
      await this.db.autocommit(renewRpcAgentsServed);
      if (!served) this.#catchUpAt = performance.now() + RPC_AGENTS_NOTICED_MS;
    }
    if (performance.now() > this.#catchUpAt) await this.#catchUp(agents);
    await this.#noticeNew(agents);
    if (agents.length > 0) await this.scheduler.failOver();
    await this.#checkBlockedPorts(++this.#rounds % ROUNDS_BETWEEN_REMINDERS === 0);
  }

  async #catchUp(agents: readonly DhcpAgent[]): Promise<void> {
    await Promise.all(agents.map((agent) => this.dhcp.askToSynchronise(agent)));
    await this.dispatcher.transaction('retell_sriov_ports', async (tx) => {
      const rows = await tx.rows(
        selectFrom('ml2_port_bindings').select(['port_id', 'vif_type']).where('vif_type', 'in', SRIOV_VIFS),
      );
      for (const { port_id } of rows) tx.outbox.add(RPC_AGENTS, `port:${port_id}`);
      if (!rows.some(({ vif_type }) => vif_type === SriovVif.function)) return;
      for (const { id } of await tx.rows(selectFrom('qos_policies').select('id')))
        tx.outbox.add(RPC_AGENTS, `qos_policy+:${id}`);
    });
    this.#catchUpAt = Infinity;
  }

  /** A new agent asks for its networks before it has registered, and so gets none until it asks again. */
  async #noticeNew(agents: readonly DhcpAgent[]): Promise<void> {
    const before = this.#alive;
    const arrived = agents.filter(({ host }) => before && !before.has(host));
    await Promise.all(arrived.map((agent) => this.dhcp.askToSynchronise(agent)));
    this.#alive = new Set(agents.map(({ host }) => host));
  }

  /** No port waits for an agent that is gone, or for the answer to a cast that was lost. */
  async #checkBlockedPorts(remind: boolean): Promise<void> {
    const blocked = await this.db.autocommit((session) =>
      session.rows(
        selectFrom('provisioningblocks as block')
          .modifyFront(STRAIGHT_JOIN)
          .innerJoin('ports', 'ports.standard_attr_id', 'block.standard_attr_id')
          .select(['ports.id', leasedByAgent(this.#downTime).as('awaited')])
          .where('entity', '=', PortBlock.dhcp),
      ),
    );
    for (const { id, awaited } of blocked) if (!awaited) await this.provisioning.leaseReady(id);
    if (!remind || blocked.length === 0) return;
    await this.dispatcher.transaction('remind_dhcp_agents', (tx) => {
      for (const { id } of blocked) tx.outbox.add(RPC_AGENTS, `port:${id}`);
      return Promise.resolve();
    });
  }
}
