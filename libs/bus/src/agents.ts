import { IsString, MaxLength } from 'class-validator';

/** Changes to the agents that live in Southbound. The active agent-liveness replies once SQL shows the change. */
export const OVN_AGENTS = { topic: 'deuteron-agents', version: '1.0' };

/** The arguments of `unregister`. */
export class UnregisterAgentRequest {
  @IsString() id!: string;
}

/** The arguments of `describe`. */
export class DescribeAgentRequest extends UnregisterAgentRequest {
  @IsString() @MaxLength(255) description!: string;
}
