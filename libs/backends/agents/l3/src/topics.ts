import { FromHost } from '@deuteron/backends/agents/ml2';
import type { Network } from '@deuteron/core/networks';
import { defineTopic } from '@deuteron/platform/messaging';
import { isRecord } from '@deuteron/platform/rest';
import { Type } from 'class-transformer';
import {
  ArrayNotEmpty,
  IsArray,
  IsObject,
  IsOptional,
  IsString,
  isUUID,
  IsUUID,
  ValidateBy,
  ValidateNested,
} from 'class-validator';
import type { ArpEntry, SubnetPort } from './arp-entries.js';
import type { AgentPort } from './sync/agent-ports.js';
import type { AgentRouter } from './sync/agent-routers.js';

/** Where L3 agents call the server. */
export const L3_PLUGIN = defineTopic<{
  get_host_ha_router_count(args: FromHost): number;
  get_router_ids(args: FromHost): string[];
  sync_routers(args: SyncRoutersRequest): AgentRouter[];
  update_floatingip_statuses(args: FloatingIpStatusesRequest): void;
  update_ha_routers_states(args: VrrpStatesRequest): void;
  update_all_ha_network_port_statuses(args: FromHost): void;
  get_ports_by_subnet(args: SubnetPortsRequest): SubnetPort[];
  get_agent_gateway_port(args: AgentGatewayRequest): AgentPort | null;
  delete_agent_gateway_port(args: AgentGatewayRequest): void;
  get_networks(args: L3NetworksRequest): Partial<Network>[];
  get_service_plugin_list(): string[];
}>({ topic: 'q-l3-plugin', version: '1.13' });

interface ArpUpdate {
  payload: { router_id: string; arp_table: ArpEntry };
}

/** Where the server reaches L3 agents. */
export const L3_AGENT = defineTopic<{
  routers_updated(args: { routers: string[] }): void;
  router_removed_from_agent(args: { payload: { router_id: string } }): void;
  router_deleted(args: { router_id: string }): void;
  fipnamespace_delete_on_ext_net(args: { ext_net_id: string }): void;
  add_arp_entry(args: ArpUpdate): void;
  del_arp_entry(args: ArpUpdate): void;
}>({ topic: 'l3_agent', version: '1.2' });

function MapsIdsTo(values: readonly (string | null)[]): PropertyDecorator {
  const validate = (map: unknown) =>
    isRecord(map) &&
    Object.entries(map).every(([id, value]) => isUUID(id, 'loose') && values.some((each) => each === value));
  const defaultMessage = () => `$property must map ids to one of ${values.map(String).join(', ')}`;
  return ValidateBy({ name: 'mapsIds', validator: { validate, defaultMessage } });
}

export class SyncRoutersRequest extends FromHost {
  /** Without any, all the routers of the host are meant. */
  @IsOptional() @IsArray() @IsUUID('loose', { each: true }) router_ids?: string[] | null;
}

export class FloatingIpStatusesRequest {
  @IsUUID('loose') router_id!: string;
  /** A DVR host gives null for a floating IP that another host serves. */
  @MapsIdsTo(['ACTIVE', 'DOWN', 'ERROR', null]) fip_statuses!: Record<string, string | null>;
}

export class VrrpStatesRequest extends FromHost {
  @MapsIdsTo(['active', 'standby', 'unknown']) states!: Record<string, 'active' | 'standby' | 'unknown'>;
}

export class SubnetPortsRequest {
  @IsUUID('loose') subnet_id!: string;
}

export class AgentGatewayRequest extends FromHost {
  @IsUUID('loose') network_id!: string;
}

class NetworkIds {
  @IsArray() @ArrayNotEmpty() @IsUUID('loose', { each: true }) id!: string[];
}

/** Interface drivers ask for networks by id. */
export class L3NetworksRequest {
  @IsObject() @ValidateNested() @Type(() => NetworkIds) filters!: NetworkIds;
  @IsOptional() @IsArray() @IsString({ each: true }) fields?: string[] | null;
}
