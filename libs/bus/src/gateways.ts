/** The translator's methods for the chassis that host routers, a fact that lives only in Northbound. */
import { Type } from 'class-transformer';
import { ArrayMaxSize, IsArray, IsIn, IsInt, IsOptional, IsString, ValidateNested } from 'class-validator';

export class HostsRequest {
  @IsString() router_id!: string;
}

export interface HostsReply {
  /** The highest priority first. */
  hosts: { chassis_name: string; priority: number }[];
}

export class HostedRequest {
  @IsString() chassis_name!: string;
}

export interface HostedReply {
  router_ids: string[];
}

export class HostChange {
  @IsIn(['add', 'update', 'remove']) action!: 'add' | 'update' | 'remove';
  @IsString() router_id!: string;
  @IsString() chassis_name!: string;
  /** By default, a new host comes last and an old one keeps its place. */
  @IsOptional() @IsInt() priority?: number;
}

export type HostRefusal = 'no_gateway' | 'unsuitable' | 'hosted' | 'not_hosted' | 'priority_taken' | 'no_priority_left';

export interface HostChangeReply {
  refusal?: HostRefusal;
}

/** Says that an operator has deleted a chassis's agent, so that its places are not kept for it. */
export class ChassisRelease {
  @IsString() chassis_name!: string;
  /** The UUID of the row that was deleted from Southbound, if there still was one. */
  @IsOptional() @IsString() deleted_row?: string;
}

export class GatewayMove {
  @IsString() router_id!: string;
  @IsString() from!: string;
  @IsString() to!: string;
}

/** The moves of one call are one transaction, for which other requests wait. */
export const MOVES_PER_CALL = 25;

export class MoveRequest {
  @IsArray()
  @ArrayMaxSize(MOVES_PER_CALL)
  @ValidateNested({ each: true })
  @Type(() => GatewayMove)
  moves!: GatewayMove[];
}

export interface MoveReply {
  /** The routers that were left alone, because they or their chassis have changed since the plan was made. */
  skipped: string[];
}
