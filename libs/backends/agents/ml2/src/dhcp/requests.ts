import { Type } from 'class-transformer';
import { IsArray, IsBoolean, IsObject, IsOptional, IsString, IsUUID, MaxLength, ValidateNested } from 'class-validator';

export class FromHost {
  @IsString() @MaxLength(255) host!: string;
}

export class ActiveNetworksRequest extends FromHost {
  @IsOptional() @IsBoolean() enable_dhcp_filter?: boolean;
}

export class NetworkRequest extends FromHost {
  @IsUUID('loose') network_id!: string;
}

export class ReleaseRequest extends NetworkRequest {
  @IsString() @MaxLength(255) device_id!: string;
}

export class WantedPort {
  @IsUUID('loose') network_id!: string;
  @IsOptional() @IsString() @MaxLength(255) device_id?: string;
  @IsOptional() @IsArray() fixed_ips?: unknown[];
}

class WrappedPort {
  @IsObject() @ValidateNested() @Type(() => WantedPort) port!: WantedPort;
}

export class CreatePortRequest extends FromHost {
  @IsObject() @ValidateNested() @Type(() => WrappedPort) port!: WrappedPort;
}

export class UpdatePortRequest extends CreatePortRequest {
  @IsUUID('loose') port_id!: string;
}

export class PortRequest {
  @IsUUID('loose') port_id!: string;
}

export class ReadyRequest {
  @IsArray() @IsUUID('loose', { each: true }) port_ids!: string[];
}

export class PortsRequest {
  @IsObject() filters!: Record<string, unknown>;
}
