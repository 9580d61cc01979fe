import { RPC_AGENTS } from '@deuteron/backends/agents/drivers';
import { AgentNotifier, Changes, subjectOf } from '@deuteron/backends/agents/ml2';
import { RouterFailover } from '@deuteron/backends/agents/routers';
import { relayTopic } from '@deuteron/bus';
import { Hooks } from '@deuteron/core/extensions';
import { Ports } from '@deuteron/core/ports';
import type { Change } from '@deuteron/model';
import { Database, Leases, Relay } from '@deuteron/platform/database';
import { RpcClient, RpcController, RpcMethod } from '@deuteron/platform/messaging';
import { byIds, EVERYTHING } from '@deuteron/platform/rest';
import { Config } from '@deuteron/platform/runtime';
import { Optional, type OnApplicationBootstrap } from '@nestjs/common';
import { PeriodicTask } from './periodic-task.js';
import { Replay } from './replay.js';

function describe(change: Change): string {
  if (typeof change === 'string') return `the change ${change}`;
  return 'event' in change ? `${change.event} of ${change.about}` : `the deletion of port ${change.deleted_port}`;
}

/** Turns the outbox into casts. One copy does so, or an agent could get an older state after a newer one. */
@RpcController({ ...relayTopic(RPC_AGENTS), fanout: true })
export class ChangeRelay implements OnApplicationBootstrap {
  private readonly relay: Relay<Change>;
  private readonly replay: Replay;
  private lastDelivery: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly db: Database,
    private readonly leases: Leases,
    private readonly periodicTask: PeriodicTask,
    private readonly ports: Ports,
    private readonly hooks: Hooks,
    rpc: RpcClient,
    config: Config,
    @Optional() private readonly routerFailover?: RouterFailover,
  ) {
    this.replay = new Replay(db, rpc, config, (items) => this.notify(items));
    this.relay = new Relay(db, RPC_AGENTS, {
      keysOf: (change) => [subjectOf(change)],
      describe,
      concurrency: 1,
      mostCalls: 1,
      keysPerCall: 200,
      itemsPerKey: 200,
      deliver: async (pending) => {
        const items = pending.map(({ item }) => item);
        await this.notify(items);
        await this.replay.keep(items);
      },
    });
  }

  onApplicationBootstrap(): void {
    this.leases.runWhileHeld(
      'rpc-agents',
      this.relay,
      this.replay,
      this.periodicTask,
      ...(this.routerFailover ? [this.routerFailover] : []),
    );
  }

  @RpcMethod(relayTopic(RPC_AGENTS), 'wake')
  wake(): void {
    this.relay.wake();
  }

  /** Batches of different keys can name the same object, so none runs beside another, not even a retry. */
  private notify(items: readonly Change[]): Promise<void> {
    const changes = new Changes(items, (ids) =>
      this.db.snapshot((session) => this.ports.read(session, byIds(EVERYTHING, ids))),
    );
    const delivery = this.lastDelivery.then(() => this.hooks.inTurn(AgentNotifier, (each) => each.notify(changes)));
    this.lastDelivery = delivery.catch(() => undefined);
    return delivery;
  }
}
