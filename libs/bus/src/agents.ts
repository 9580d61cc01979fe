import { defineTopic } from '@deuteron/platform/messaging';
import { IsString, MaxLength } from 'class-validator';

/** Changes to the agents that live in Southbound. The active agent-liveness replies once SQL shows the change. */
export const OVN_AGENTS = defineTopic<{
  describe(args: DescribeAgentRequest): void;
  unregister(args: UnregisterAgentRequest): void;
}>({ topic: 'deuteron-agents', version: '1.0' });

export class UnregisterAgentRequest {
  @IsString() id!: string;
}

export class DescribeAgentRequest extends UnregisterAgentRequest {
  @IsString() @MaxLength(255) description!: string;
}
