import { DescribeAgentRequest, UnregisterAgentRequest, OVN_AGENTS } from '@deuteron/bus';
import { RpcController, RpcMethod } from '@deuteron/platform/messaging';
import { Payload } from '@nestjs/microservices';
import { Liveness } from './liveness.js';

@RpcController({ ...OVN_AGENTS, standby: true, idempotent: true })
export class OvnAgentsController {
  constructor(private readonly liveness: Liveness) {}

  @RpcMethod('describe')
  describe(@Payload() { id, description }: DescribeAgentRequest): Promise<void> {
    return this.liveness.describe(id, description);
  }

  @RpcMethod('unregister')
  unregister(@Payload() { id }: UnregisterAgentRequest): Promise<void> {
    return this.liveness.unregister(id);
  }
}
