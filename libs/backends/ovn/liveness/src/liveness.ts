import { setTimeout as sleep } from 'node:timers/promises';
import { OVN_AGENTS, TRANSLATOR } from '@deuteron/bus';
import { AgentOptions, OvnAgentRow } from '@deuteron/model';
import { openNorthbound, openSouthbound, sb } from '@deuteron/ovn-schema';
import { Database } from '@deuteron/platform/database';
import { RpcClient, RpcServer } from '@deuteron/platform/messaging';
import { Election, locksWhileReady } from '@deuteron/platform/ovsdb';
import { Config, Health, Task } from '@deuteron/platform/runtime';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { NORTHBOUND_MONITOR, Pinger } from './pinger.js';
import { Projector } from './projector.js';
import { CONTROLLER_DESCRIPTION_KEY, NODE_AGENTS, SOUTHBOUND_MONITOR } from './registry.js';
import type { Observation } from './survey.js';

const LOCK = 'deuteron_agent_liveness';
/** Every agent answers a ping at nearly the same time, and one projection should cover many of them. */
const GATHER_MS = 50;
const LONGEST_INTERVAL_MS = 5000;

/** While it holds its lock: pings the chassis, and keeps SQL's copy of them current. */
@Injectable()
export class Liveness implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly northbound;
  private readonly southbound;
  private readonly downTimeMs: number;
  private readonly projector: Projector;
  private readonly election: Election;
  private readonly projecting: Task;
  private readonly pinger: Pinger;
  private readonly tasks: Task[];

  constructor(
    private readonly db: Database,
    private readonly server: RpcServer,
    private readonly rpc: RpcClient,
    config: Config,
    health: Health,
  ) {
    this.northbound = openNorthbound(config, NORTHBOUND_MONITOR);
    this.southbound = openSouthbound(config, SOUTHBOUND_MONITOR);
    this.downTimeMs = config.get(AgentOptions).agent_down_time * 1000;
    this.projector = new Projector(db, () => this.observe());
    // Southbound may be reached through relays or followers, each of which has locks of its own.
    const locks = locksWhileReady(this.northbound, this.southbound);
    this.election = new Election(locks, LOCK, { start: () => this.lead(), stop: () => this.stepDown() });
    this.projecting = new Task('project chassis', () => this.projector.project().then(() => sleep(GATHER_MS)), {
      everyMs: Math.min(this.downTimeMs / 4, LONGEST_INTERVAL_MS),
    });
    this.pinger = new Pinger(this.northbound, () => this.observe().ping, this.downTimeMs / 2);
    this.tasks = [this.projecting, this.pinger];
    health.watch('ovn-northbound', () => this.northbound.ready);
    health.watch('ovn-southbound', () => this.southbound.ready);
  }

  onApplicationBootstrap(): void {
    this.southbound.table('SB_Global').onChange(() => this.pinger.postpone());
    this.southbound.table('Chassis').onChange(() => this.projecting.wake());
    this.southbound.table('Chassis_Private').onChange(() => this.projecting.wake());
    this.northbound.start();
    this.southbound.start();
    this.election.start();
  }

  async onModuleDestroy(): Promise<void> {
    await this.election.stop();
    await Promise.all([this.northbound.stop(), this.southbound.stop()]);
  }

  async describe(id: string, description: string): Promise<void> {
    const agent = await this.find(id);
    if (!agent) return;
    const key = keysOf(agent)?.description ?? CONTROLLER_DESCRIPTION_KEY;
    await this.southbound.transact([
      sb.setKeys('Chassis_Private', chassisOf(agent), 'external_ids', { [key]: description }),
    ]);
    await this.projector.project();
  }

  /** Removes a controller's chassis, or another agent's keys. An agent that still runs registers again. */
  async unregister(id: string): Promise<void> {
    const agent = await this.find(id);
    if (!agent) return;
    const keys = keysOf(agent);
    const where = chassisOf(agent);
    const row = Array.from(this.southbound.table('Chassis')).find(({ name }) => name === agent.chassis);
    await this.southbound.transact(
      keys
        ? [
            sb.mutate(
              'Chassis_Private',
              [...where, ['external_ids', 'includes', { [keys.id]: id }]],
              [['external_ids', 'delete', Object.values(keys)]],
            ),
          ]
        : [sb.delete('Chassis', where), sb.delete('Chassis_Private', where)],
    );
    // It is a cast, so that it waits in the queue while no translator runs.
    if (!keys)
      await this.rpc.cast(TRANSLATOR, 'release_chassis', { chassis_name: agent.chassis, deleted_row: row?._uuid });
    await this.projector.project();
  }

  private find(id: string): Promise<OvnAgentRow | undefined> {
    return this.db.autocommit((session) => session.findOne(OvnAgentRow, { id }));
  }

  private async lead(): Promise<void> {
    for (const task of this.tasks) task.start();
    await this.server.start(OVN_AGENTS.topic);
  }

  private async stepDown(): Promise<void> {
    await Promise.all([this.server.stop(OVN_AGENTS.topic), ...this.tasks.map((task) => task.stop())]);
  }

  private observe(): Observation {
    this.southbound.assertReady();
    return {
      ping: this.southbound.table('SB_Global').first()?.nb_cfg ?? 0,
      chassis: this.southbound.table('Chassis'),
      privates: this.southbound.table('Chassis_Private'),
      nowMs: Date.now(),
      downTimeMs: this.downTimeMs,
    };
  }
}

function keysOf({ agent_type }: OvnAgentRow) {
  return NODE_AGENTS.find(({ type }) => type === agent_type)?.keys;
}

function chassisOf({ chassis }: OvnAgentRow) {
  return [['name', '==', chassis]] as const;
}
