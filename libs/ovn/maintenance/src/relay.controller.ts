import { NOTIFICATIONS, relayTopic, WakeRequest } from '@deuteron/bus';
import { RpcController, RpcMethod } from '@deuteron/platform/messaging';
import { Payload } from '@nestjs/microservices';
import { NotificationRelay } from './notification-relay.js';

@RpcController({ ...relayTopic(NOTIFICATIONS), fanout: true })
export class RelayController {
  constructor(private readonly relay: NotificationRelay) {}

  @RpcMethod('wake')
  wake(@Payload() { released }: WakeRequest): void {
    this.relay.wake(released);
  }
}
