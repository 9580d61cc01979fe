import { BusModule, NOVA, relayTopic, WakeRequest } from '@deuteron/bus';
import { RpcController, RpcMethod } from '@deuteron/platform/messaging';
import { Module } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import { NovaRelay } from './nova-relay.js';

@RpcController({ ...relayTopic(NOVA), fanout: true })
class NovaRelayController {
  constructor(private readonly relay: NovaRelay) {}

  @RpcMethod(relayTopic(NOVA), 'wake')
  wake(@Payload() { released }: WakeRequest): void {
    this.relay.wake(released);
  }
}

@Module({ imports: [BusModule], controllers: [NovaRelayController], providers: [NovaRelay], exports: [NovaRelay] })
export class NovaEventsModule {}
