import { TRANSLATOR, type HostChange, type HostRefusal } from '@deuteron/bus';
import { DeviceOwner, readGatewayZones } from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import { RpcClient } from '@deuteron/platform/messaging';
import { ApiError, InvalidInput } from '@deuteron/platform/rest';
import { Config } from '@deuteron/platform/runtime';
import {
  RouterOptions,
  type RouterBackend,
  type RouterHost,
  type RouterHostChange,
  type RouterMode,
} from '@deuteron/plugins/router';
import { Injectable } from '@nestjs/common';
import { DistributionOptions } from './options.js';

/** Outlasts a failover of the translator. */
const CALL = { timeoutMs: 8000 };

function errorFor(refusal: HostRefusal, { router_id, chassis_name, priority }: HostChange): ApiError {
  const [router, agent] = [`Router ${router_id}`, `agent ${chassis_name}`];
  switch (refusal) {
    case 'no_gateway':
      return new ApiError(409, 'RouterDoesntSupportScheduling', `${router} has no external gateway to host.`);
    case 'unsuitable':
      return new ApiError(
        404,
        'InvalidL3Agent',
        `${router} needs a gateway chassis in its zones and on its physical networks, which ${agent} is not.`,
      );
    case 'hosted':
      return new ApiError(409, 'RouterHostedByL3Agent', `${router} is already hosted by ${agent}.`);
    case 'not_hosted':
      return new ApiError(409, 'RouterNotHostedByL3Agent', `${router} is not hosted by ${agent}.`);
    case 'priority_taken':
      return new ApiError(
        409,
        'HAChassisPriorityAlreadyAssigned',
        `${router} has another host at priority ${String(priority)}.`,
      );
    case 'no_priority_left':
      return new ApiError(
        400,
        'InvalidHAChassisPriority',
        `${router} has a host at priority 0: give ha_chassis_priority.`,
      );
  }
}

/**
 * A router's hosts are the chassis of its gateways, and a controller's agent has its chassis's name as its id. Only
 * Northbound knows them, so the translator is asked.
 */
@Injectable()
export class OvnRouterBackend implements RouterBackend {
  /** A write is answered once it is in Northbound, so the status need not wait for that. */
  readonly floatingIpStatus = 'ACTIVE';
  readonly #distributed: boolean;
  readonly #defaultZones: string[];

  constructor(
    private readonly rpc: RpcClient,
    config: Config,
  ) {
    this.#distributed = config.get(DistributionOptions).enable_distributed_floating_ip;
    this.#defaultZones = config.get(RouterOptions).default_availability_zones;
  }

  modeFor({ ha }: { ha?: boolean | null }): RouterMode {
    if (ha === false) throw new InvalidInput('Invalid input for ha: a router in OVN is always highly available.');
    return { ha: true, distributed: this.#distributed };
  }

  interfaceOwner(): Promise<string> {
    return Promise.resolve(DeviceOwner.routerInterface);
  }

  zones(session: Session): Promise<string[]> {
    return readGatewayZones(session);
  }

  zonesOf(): Promise<(id: string, hints: string[]) => string[]> {
    return Promise.resolve((_id, hints) => (hints.length > 0 ? hints : this.#defaultZones));
  }

  async hostsOf(router_id: string): Promise<RouterHost[]> {
    const { hosts } = await this.rpc.call(TRANSLATOR, 'hosts_of_router', { router_id }, CALL);
    return hosts.map(({ chassis_name, priority }) => ({
      agentId: chassis_name,
      attributes: { ha_chassis_priority: priority },
    }));
  }

  async routersOn(chassis_name: string): Promise<string[]> {
    return (await this.rpc.call(TRANSLATOR, 'routers_on_chassis', { chassis_name }, CALL)).router_ids;
  }

  async changeHost({ action, routerId, agentId, priority }: RouterHostChange): Promise<void> {
    const change = { action, router_id: routerId, chassis_name: agentId, priority };
    const { refusal } = await this.rpc.call(TRANSLATOR, 'change_host', change, CALL);
    if (refusal) throw errorFor(refusal, change);
  }
}
