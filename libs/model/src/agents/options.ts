import { BoolOption, IntOption, Section } from '@deuteron/platform/runtime';
import { Max, Min } from 'class-validator';

@Section('DEFAULT')
export class AgentOptions {
  @IntOption('Seconds of silence after which an agent counts as dead. Chassis are pinged twice in this time.')
  @Min(1)
  @Max(2_147_483)
  agent_down_time = 75;

  @BoolOption('Whether an agent that reports over RPC for the first time starts with admin_state_up.')
  enable_new_agents = true;
}
