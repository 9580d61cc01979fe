import { OvnObserver } from '@deuteron/backends/ovn/port-status';
import { BusModule } from '@deuteron/bus';
import { NovaEventsModule } from '@deuteron/integrations/nova';
import { Election } from '@deuteron/platform/ovsdb';
import { Module, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { StatusReconciler } from './status-reconciler.js';

const LOCK = 'deuteron_port_status';

/** Every copy keeps its replicas warm. The one that the lock elects compares ports. */
@Module({ imports: [BusModule, NovaEventsModule], providers: [OvnObserver, StatusReconciler] })
export class OvnPortStatusModule implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly election: Election;

  constructor(
    private readonly ovn: OvnObserver,
    reconciler: StatusReconciler,
  ) {
    // No fence: two copies that overlap decide under the same row locks, and at worst Nova hears an event twice.
    this.election = new Election(ovn.northbound, LOCK, reconciler);
  }

  onApplicationBootstrap(): void {
    this.ovn.start();
    this.election.start();
  }

  async onModuleDestroy(): Promise<void> {
    await this.election.stop();
    await this.ovn.stop();
  }
}
