import { AddedToAgentRequest, IPSEC_AGENT, RemovedFromAgentRequest, ServiceUpdatedRequest } from '@deuteron/bus';
import { RpcController, RpcMethod } from '@deuteron/platform/messaging';
import { Payload } from '@nestjs/microservices';
import { VpnAgent } from './agent.js';

@RpcController({ ...IPSEC_AGENT, addressable: true })
export class AgentController {
  constructor(private readonly agent: VpnAgent) {}

  @RpcMethod(IPSEC_AGENT, 'vpnservice_updated')
  updated(@Payload() { router }: ServiceUpdatedRequest): void {
    this.agent.refresh([router.id]);
  }

  @RpcMethod(IPSEC_AGENT, 'vpnservice_added_to_agent')
  added(@Payload() { router_ids }: AddedToAgentRequest): void {
    this.agent.refresh(router_ids);
  }

  @RpcMethod(IPSEC_AGENT, 'vpnservice_removed_from_agent')
  removed(@Payload() { router_id }: RemovedFromAgentRequest): void {
    this.agent.refresh([router_id]);
  }
}
