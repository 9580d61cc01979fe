import { relayTopic, STOCK_AGENTS, type StockAgentNews } from '@deuteron/bus';
import { Ports } from '@deuteron/domain/ports';
import { Database, OutboxRelay } from '@deuteron/platform/database';
import { RpcController, RpcMethod } from '@deuteron/platform/messaging';
import { byIds, EVERYTHING } from '@deuteron/platform/rest';
import type { BeforeApplicationShutdown, OnApplicationBootstrap } from '@nestjs/common';
import { changesIn } from './changes.js';
import { DhcpCasts } from './dhcp/dhcp-casts.js';
import { SriovCasts } from './sriov/sriov-casts.js';

/** Turns the outbox into casts. Each cast carries the present state, so several copies may relay the same row. */
@RpcController({ ...relayTopic(STOCK_AGENTS), fanout: true })
export class NewsRelay implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly relay: OutboxRelay<StockAgentNews>;

  constructor(
    private readonly db: Database,
    private readonly ports: Ports,
    private readonly dhcp: DhcpCasts,
    private readonly sriov: SriovCasts,
  ) {
    this.relay = new OutboxRelay(db, STOCK_AGENTS, (entries) => this.deliver(entries.flatMap(({ items }) => items)));
  }

  onApplicationBootstrap(): void {
    this.relay.start();
  }

  beforeApplicationShutdown(): Promise<void> {
    return this.relay.stop();
  }

  @RpcMethod('wake')
  wake(): void {
    this.relay.wake();
  }

  private async deliver(news: readonly StockAgentNews[]): Promise<void> {
    const changes = changesIn(news);
    const ports =
      changes.ports.length > 0
        ? await this.db.snapshot((session) => this.ports.read(session, byIds(EVERYTHING, changes.ports)))
        : [];
    await this.dhcp.tell(changes, ports);
    await this.sriov.tell(changes, ports);
  }
}
