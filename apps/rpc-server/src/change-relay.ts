import { RPC_AGENTS } from '@deuteron/backends/agents/drivers';
import { changesIn, DhcpCasts, SriovCasts } from '@deuteron/backends/agents/ml2';
import { relayTopic } from '@deuteron/bus';
import { Ports } from '@deuteron/core/ports';
import type { Change } from '@deuteron/model';
import { Database, Leases, Relay } from '@deuteron/platform/database';
import { RpcController, RpcMethod } from '@deuteron/platform/messaging';
import { byIds, EVERYTHING } from '@deuteron/platform/rest';
import type { OnApplicationBootstrap } from '@nestjs/common';
import { PeriodicTask } from './periodic-task.js';

/** Turns the outbox into casts. One copy does so, or an agent could get an older state after a newer one. */
@RpcController({ ...relayTopic(RPC_AGENTS), fanout: true })
export class ChangeRelay implements OnApplicationBootstrap {
  private readonly relay: Relay<Change>;

  constructor(
    private readonly db: Database,
    private readonly leases: Leases,
    private readonly periodicTask: PeriodicTask,
    private readonly ports: Ports,
    private readonly dhcp: DhcpCasts,
    private readonly sriov: SriovCasts,
  ) {
    this.relay = new Relay(db, RPC_AGENTS, {
      keysOf: (change) => [typeof change === 'string' ? change.slice(change.indexOf(':') + 1) : change.deleted_port],
      describe: (change) =>
        typeof change === 'string' ? `the change ${change}` : `the deletion of port ${change.deleted_port}`,
      concurrency: 1,
      keysPerCall: 200,
      itemsPerKey: 200,
      deliver: (pending) => this.deliver(pending.map(({ item }) => item)),
    });
  }

  onApplicationBootstrap(): void {
    this.leases.runWhileHeld('rpc-agents', this.relay, this.periodicTask);
  }

  @RpcMethod(relayTopic(RPC_AGENTS), 'wake')
  wake(): void {
    this.relay.wake();
  }

  private async deliver(items: readonly Change[]): Promise<void> {
    const changes = changesIn(items);
    const ports =
      changes.ports.length > 0
        ? await this.db.snapshot((session) => this.ports.read(session, byIds(EVERYTHING, changes.ports)))
        : [];
    await this.dhcp.tell(changes, ports);
    await this.sriov.tell(changes, ports);
  }
}
