import { FromHost, TapCasts } from '@deuteron/backends/agents/ml2';
import { Dispatcher } from '@deuteron/bus';
import { PortsModule } from '@deuteron/core/ports';
import { tellAgents } from '@deuteron/model';
import { defineTopic, RpcController, RpcMethod } from '@deuteron/platform/messaging';
import { recordFlowStatus, recordServiceStatus, REPORTED_STATUSES, type ReportedStatus } from '@deuteron/plugins/taas';
import { Module } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import { Type } from 'class-transformer';
import { IsIn, IsObject, IsUUID, ValidateNested } from 'class-validator';

class NamedTap {
  @IsUUID('loose') id!: string;
}

class StatusReport {
  @IsObject() @ValidateNested() @Type(() => NamedTap) msg!: NamedTap;
  @IsIn(REPORTED_STATUSES) status!: ReportedStatus;
}

const TAAS_PLUGIN = defineTopic<{
  sync_tap_resources(args: FromHost): void;
  set_tap_service_status(args: StatusReport): void;
  set_tap_flow_status(args: StatusReport): void;
}>({ topic: 'n-taas-plugin', version: '1.0' });

@RpcController(TAAS_PLUGIN)
class TaasController {
  constructor(private readonly dispatcher: Dispatcher) {}

  /** The answer goes through the outbox, so that it cannot overtake the removal of a tap. */
  @RpcMethod(TAAS_PLUGIN, 'sync_tap_resources')
  async sync(@Payload() { host }: FromHost): Promise<void> {
    await this.dispatcher.transaction('sync_tap_resources', (tx) => {
      tellAgents(tx, { event: 'taps_wanted', about: host });
      return Promise.resolve();
    });
  }

  @RpcMethod(TAAS_PLUGIN, 'set_tap_service_status')
  async serviceStatus(@Payload() { msg, status }: StatusReport): Promise<void> {
    await this.dispatcher.transaction('set_tap_service_status', (tx) => recordServiceStatus(tx, msg.id, status));
  }

  @RpcMethod(TAAS_PLUGIN, 'set_tap_flow_status')
  async flowStatus(@Payload() { msg, status }: StatusReport): Promise<void> {
    await this.dispatcher.transaction('set_tap_flow_status', (tx) => recordFlowStatus(tx, msg.id, status));
  }
}

/** Serves the `taas` extension of Open vSwitch and SR-IOV agents. */
@Module({ imports: [PortsModule], controllers: [TaasController], providers: [TapCasts] })
export class TaasAgentsModule {}
