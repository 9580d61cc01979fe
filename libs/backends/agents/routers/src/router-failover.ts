import { AgentOptions } from '@deuteron/model';
import { Database, type LeasedDuty } from '@deuteron/platform/database';
import { Config, Task } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { L3Agents } from './l3-agents.js';
import { RouterSchedulerOptions } from './options.js';
import { RouterScheduler } from './router-scheduler.js';

/** Moves routers off dead agents, if `allow_automatic_l3agent_failover` is set. */
@Injectable()
export class RouterFailover implements LeasedDuty {
  readonly #task: Task;
  readonly #enabled: boolean;
  readonly #downMs: number;
  /** Since when some agent has been heard without a break. */
  #heardSince = Infinity;

  constructor(
    private readonly db: Database,
    private readonly agents: L3Agents,
    private readonly scheduler: RouterScheduler,
    config: Config,
  ) {
    this.#enabled = config.get(RouterSchedulerOptions).allow_automatic_l3agent_failover;
    this.#downMs = config.get(AgentOptions).agent_down_time * 1000;
    this.#task = new Task('fail over routers', () => this.#round(), { everyMs: this.#downMs / 4 });
  }

  start(): void {
    this.#heardSince = Infinity;
    if (this.#enabled) this.#task.start();
  }

  stop(): Promise<void> {
    return this.#task.stop();
  }

  /** After an outage, all agents get the time to report again. Otherwise the first would get the others' routers. */
  async #round(): Promise<void> {
    const heardSince = this.#heardSince;
    this.#heardSince = Infinity;
    const agents = await this.db.autocommit((session) => this.agents.all(session));
    if (!agents.some(({ alive }) => alive)) return;
    this.#heardSince = Math.min(heardSince, performance.now());
    if (performance.now() - this.#heardSince >= this.#downMs) await this.scheduler.failOver();
  }
}
