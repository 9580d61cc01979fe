import { BusModule, NOTIFICATIONS, relayTopic, WakeRequest } from '@deuteron/bus';
import { Leases } from '@deuteron/platform/database';
import { RpcController, RpcMethod } from '@deuteron/platform/messaging';
import { Module, type OnApplicationBootstrap } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import { NotificationRelay } from './notification-relay.js';

@RpcController({ ...relayTopic(NOTIFICATIONS), fanout: true })
class NotificationRelayController {
  constructor(private readonly relay: NotificationRelay) {}

  @RpcMethod(relayTopic(NOTIFICATIONS), 'wake')
  wake(@Payload() { released }: WakeRequest): void {
    this.relay.wake(released);
  }
}

@Module({ imports: [BusModule], providers: [NotificationRelay], controllers: [NotificationRelayController] })
export class NotificationsModule implements OnApplicationBootstrap {
  constructor(
    private readonly leases: Leases,
    private readonly relay: NotificationRelay,
  ) {}

  onApplicationBootstrap(): void {
    this.leases.runWhileHeld(NOTIFICATIONS.name, this.relay);
  }
}
