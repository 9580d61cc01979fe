import { SubportBindings } from '@deuteron/backends/agents/objects';
import { Dispatcher } from '@deuteron/bus';
import type { Port } from '@deuteron/core/ports';
import { setTrunkStatus, TRUNK_STATUSES, type TrunkStatus } from '@deuteron/model';
import { defineTopic, RpcController, RpcMethod } from '@deuteron/platform/messaging';
import { Payload } from '@nestjs/microservices';
import { Type } from 'class-transformer';
import { IsArray, IsIn, IsObject, IsUUID, ValidateNested } from 'class-validator';

class Subport {
  @IsUUID('loose') trunk_id!: string;
  @IsUUID('loose') port_id!: string;
}

class BindRequest {
  @IsArray() @IsObject({ each: true }) @ValidateNested() @Type(() => Subport) subports!: Subport[];
}

class StatusReport {
  @IsUUID('loose') trunk_id!: string;
  @IsIn(TRUNK_STATUSES) status!: TrunkStatus;
}

const TRUNKS = defineTopic<{
  update_subport_bindings(args: BindRequest): Record<string, Port[]>;
  update_trunk_status(args: StatusReport): void;
}>({ topic: 'trunk', namespace: 'trunk', version: '1.0' });

@RpcController(TRUNKS)
export class TrunksController {
  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly subports: SubportBindings,
  ) {}

  @RpcMethod(TRUNKS, 'update_subport_bindings')
  async bind(@Payload() { subports }: BindRequest): Promise<Record<string, Port[]>> {
    const bound: Record<string, Port[]> = {};
    for (const [trunkId, members] of Map.groupBy(subports, ({ trunk_id }) => trunk_id)) {
      const ports = await this.subports.bind(
        trunkId,
        members.map(({ port_id }) => port_id),
      );
      if (ports) bound[trunkId] = ports;
    }
    return bound;
  }

  @RpcMethod(TRUNKS, 'update_trunk_status')
  report(@Payload() { trunk_id, status }: StatusReport): Promise<void> {
    return this.dispatcher.transaction('update_trunk_status', (tx) => setTrunkStatus(tx, trunk_id, status));
  }
}
