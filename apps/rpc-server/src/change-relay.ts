import { changesIn, DhcpCasts, SriovCasts } from '@deuteron/backends/agents/ml2';
import { relayTopic, STOCK_AGENTS, type StockAgentChange } from '@deuteron/bus';
import { Ports } from '@deuteron/core/ports';
import { Database, Leases, OutboxRelay } from '@deuteron/platform/database';
import { RpcController, RpcMethod } from '@deuteron/platform/messaging';
import { byIds, EVERYTHING } from '@deuteron/platform/rest';
import type { OnApplicationBootstrap } from '@nestjs/common';
import { PeriodicTask } from './periodic-task.js';

/** Turns the outbox into casts. One copy does so, or an agent could get an older state after a newer one. */
@RpcController({ ...relayTopic(STOCK_AGENTS), fanout: true })
export class ChangeRelay implements OnApplicationBootstrap {
  private readonly relay: OutboxRelay<StockAgentChange>;

  constructor(
    private readonly db: Database,
    private readonly leases: Leases,
    private readonly periodicTask: PeriodicTask,
    private readonly ports: Ports,
    private readonly dhcp: DhcpCasts,
    private readonly sriov: SriovCasts,
  ) {
    this.relay = new OutboxRelay(db, STOCK_AGENTS, (entries) => this.deliver(entries.flatMap(({ items }) => items)));
  }

  onApplicationBootstrap(): void {
    this.leases.runWhileHeld('rpc-agents', this.relay, this.periodicTask);
  }

  @RpcMethod(relayTopic(STOCK_AGENTS), 'wake')
  wake(): void {
    this.relay.wake();
  }

  private async deliver(items: readonly StockAgentChange[]): Promise<void> {
    const changes = changesIn(items);
    const ports =
      changes.ports.length > 0
        ? await this.db.snapshot((session) => this.ports.read(session, byIds(EVERYTHING, changes.ports)))
        : [];
    await this.dhcp.tell(changes, ports);
    await this.sriov.tell(changes, ports);
  }
}
