import type { Network } from '@deuteron/core/networks';
import type { Port } from '@deuteron/core/ports';
import { defineTopic } from '@deuteron/platform/messaging';
import { Type } from 'class-transformer';
import {
  IsArray,
  IsBoolean,
  IsNotEmptyObject,
  IsObject,
  IsOptional,
  IsString,
  IsUUID,
  MaxLength,
  ValidateNested,
} from 'class-validator';
import type { NetworkInfo } from './dhcp-networks.js';

/** The methods of `q-plugin` that a DHCP agent calls. Metadata and Open vSwitch agents call `get_ports` too. */
export const DHCP_PLUGIN = defineTopic<{
  get_active_networks_info(args: ActiveNetworksRequest): NetworkInfo[];
  get_network_info(args: NetworkRequest): NetworkInfo | null;
  create_dhcp_port(args: CreatePortRequest): Port | null;
  update_dhcp_port(args: UpdatePortRequest): Port | null;
  release_dhcp_port(args: ReleaseRequest): void;
  get_dhcp_port(args: PortRequest): Port;
  get_ports(args: FilterRequest): Port[];
  get_networks(args: FilterRequest): Network[];
  dhcp_ready_on_ports(args: ReadyRequest): void;
}>({ topic: 'q-plugin', version: '1.10' });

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

export class FilterRequest {
  @IsNotEmptyObject() filters!: Record<string, unknown>;
}
