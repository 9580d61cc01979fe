import { Liveness } from '@deuteron/backends/ovn/liveness';
import { DescribeAgentRequest, OVN_AGENTS, UnregisterAgentRequest } from '@deuteron/bus';
import { RpcController, RpcMethod } from '@deuteron/platform/messaging';
import { Payload } from '@nestjs/microservices';

@RpcController({ ...OVN_AGENTS, standby: true, idempotent: true })
export class OvnAgentsController {
  constructor(private readonly liveness: Liveness) {}

  @RpcMethod(OVN_AGENTS, 'describe')
  describe(@Payload() { id, description }: DescribeAgentRequest): Promise<void> {
    return this.liveness.describe(id, description);
  }

  @RpcMethod(OVN_AGENTS, 'unregister')
  unregister(@Payload() { id }: UnregisterAgentRequest): Promise<void> {
    return this.liveness.unregister(id);
  }
}
