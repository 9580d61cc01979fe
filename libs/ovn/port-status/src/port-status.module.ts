import { BusModule, NOVA, relayTopic, WakeRequest } from '@deuteron/bus';
import { Election } from '@deuteron/platform/ovsdb';
import { RpcController, RpcMethod } from '@deuteron/platform/messaging';
import { Module, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import { NovaRelay } from './nova-relay.js';
import { OvnObserver } from './ovn-observer.js';
import { StatusReconciler } from './status-reconciler.js';

const LOCK = 'deuteron_port_status';

@RpcController({ ...relayTopic(NOVA), fanout: true })
class NovaRelayController {
  constructor(private readonly relay: NovaRelay) {}

  @RpcMethod('wake')
  wake(@Payload() { released }: WakeRequest): void {
    this.relay.wake(released);
  }
}

/** Every copy keeps its replicas warm. The one that the lock elects compares ports and talks to Nova. */
@Module({
  imports: [BusModule],
  controllers: [NovaRelayController],
  providers: [OvnObserver, StatusReconciler, NovaRelay],
})
export class PortStatusModule implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly election: Election;

  constructor(
    private readonly ovn: OvnObserver,
    reconciler: StatusReconciler,
    private readonly relay: NovaRelay,
  ) {
    // No fence: two copies that overlap decide under the same row locks, and at worst Nova hears an event twice.
    this.election = new Election(ovn.northbound, LOCK, {
      start(term) {
        reconciler.start();
        relay.lead(term);
      },
      stop: () => reconciler.stop(),
    });
  }

  onApplicationBootstrap(): void {
    this.ovn.start();
    this.election.start();
  }

  async onModuleDestroy(): Promise<void> {
    await this.relay.close();
    await this.election.stop();
    await this.ovn.stop();
  }
}
