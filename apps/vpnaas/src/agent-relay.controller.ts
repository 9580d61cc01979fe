import { relayTopic, WakeRequest } from '@deuteron/bus';
import { RpcController, RpcMethod } from '@deuteron/platform/messaging';
import { AgentRelay, VPN_AGENTS } from '@deuteron/plugins/vpn';
import { Payload } from '@nestjs/microservices';

@RpcController({ ...relayTopic(VPN_AGENTS), fanout: true })
export class AgentRelayController {
  constructor(private readonly relay: AgentRelay) {}

  @RpcMethod(relayTopic(VPN_AGENTS), 'wake')
  wake(@Payload() { released }: WakeRequest): void {
    this.relay.wake(released);
  }
}
