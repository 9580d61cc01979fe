/** The translator's methods for the chassis that host routers, a fact that lives only in Northbound. */
import { IsIn, IsInt, IsOptional, IsString } from 'class-validator';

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
