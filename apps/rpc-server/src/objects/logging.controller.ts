import { logInfoOfLogs, logInfoOfPort, type LogInfo } from '@deuteron/backends/agents/objects';
import { Database } from '@deuteron/platform/database';
import { defineTopic, RpcController, RpcMethod } from '@deuteron/platform/messaging';
import { Payload } from '@nestjs/microservices';
import { Type } from 'class-transformer';
import { Equals, IsArray, IsObject, IsUUID, ValidateNested } from 'class-validator';

class LogRequest {
  @Equals('security_group') resource_type = 'security_group';
}

class PortRequest extends LogRequest {
  @IsUUID('loose') port_id!: string;
}

class NamedLog {
  @IsUUID('loose') id!: string;
}

class LogsRequest extends LogRequest {
  @IsArray() @IsObject({ each: true }) @ValidateNested() @Type(() => NamedLog) log_resources!: NamedLog[];
}

const LOGGING = defineTopic<{
  get_sg_log_info_for_port(args: PortRequest): LogInfo[];
  get_sg_log_info_for_log_resources(args: LogsRequest): LogInfo[];
}>({ topic: 'logging-plugin', namespace: 'logging-plugin', version: '1.1' });

@RpcController(LOGGING)
export class LoggingController {
  constructor(private readonly db: Database) {}

  @RpcMethod(LOGGING, 'get_sg_log_info_for_port')
  ofPort(@Payload() { port_id }: PortRequest): Promise<LogInfo[]> {
    return this.db.snapshot((session) => logInfoOfPort(session, port_id));
  }

  @RpcMethod(LOGGING, 'get_sg_log_info_for_log_resources')
  ofLogs(@Payload() { log_resources }: LogsRequest): Promise<LogInfo[]> {
    const ids = log_resources.map(({ id }) => id);
    return this.db.snapshot((session) => logInfoOfLogs(session, ids));
  }
}
