import { defineTopic, RpcController, RpcMethod } from '@deuteron/platform/messaging';
import { Payload } from '@nestjs/microservices';
import { Type } from 'class-transformer';
import { IsISO8601, IsObject, ValidateNested } from 'class-validator';
import { AgentIdentity, AgentState, Reports, type AgentStatus } from './reports.js';

class WrappedState {
  @IsObject() @ValidateNested() @Type(() => AgentState) agent_state!: AgentState;
}

class StateReport {
  @IsObject() @ValidateNested() @Type(() => WrappedState) agent_state!: WrappedState;
  /** In UTC, with no zone. */
  @IsISO8601() time!: string;
}

/** The topic that Neutron's own agents report to. It needs no OVN, so every copy of the service takes part. */
const REPORTS = defineTopic<{
  report_state(args: StateReport): AgentStatus | null;
  has_alive_neutron_server(): boolean;
  delete_agent(args: AgentIdentity): void;
}>({ topic: 'q-reports-plugin', version: '1.4' });

@RpcController({ ...REPORTS, addressable: true })
export class ReportsController {
  private readonly startedMs = Date.now();

  constructor(private readonly reports: Reports) {}

  @RpcMethod(REPORTS, 'report_state')
  async reportState(@Payload() { agent_state, time }: StateReport): Promise<AgentStatus | null> {
    // A report that waited in the queue through our absence says nothing about now.
    if (Date.parse(`${time}Z`) < this.startedMs) return null;
    return this.reports.record(agent_state.agent_state);
  }

  @RpcMethod(REPORTS, 'has_alive_neutron_server')
  hasAliveServer(): Promise<boolean> {
    return this.reports.databaseAnswers();
  }

  @RpcMethod(REPORTS, 'delete_agent')
  deleteAgent(@Payload() agent: AgentIdentity): Promise<void> {
    return this.reports.remove(agent);
  }
}
