import { agents, dhcpDeviceId, DhcpHosts, type DhcpHosting } from '@deuteron/core/agents';
import { networks } from '@deuteron/core/networks';
import { Ports } from '@deuteron/core/ports';
import { ADMIN } from '@deuteron/core/resources';
import { PortRow } from '@deuteron/model';
import type { Session, Transaction } from '@deuteron/platform/database';
import {
  byIds,
  EVERYTHING,
  object,
  parseInput,
  ProvidesRoutes,
  text,
  type Api,
  type ApiRequest,
  type Caller,
  type ResourceDefinition,
  type Route,
  type RouteProvider,
} from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';

const addBody = object({ network_id: text() });

async function list(
  api: Api,
  caller: Caller,
  definition: ResourceDefinition,
  ids: (session: Session) => Promise<string[]>,
): Promise<object> {
  const resource = api.resource(definition);
  const found = await api.db.snapshot(async (session) => resource.read(session, byIds(caller, await ids(session))));
  return { [definition.plural]: found.map(resource.presenter(caller)) };
}

function payloadOf({ agent, network_id }: DhcpHosting): object {
  return { agent: { id: agent.id, network_id } };
}

/** Gives networks to DHCP agents by hand. */
@ProvidesRoutes()
@Injectable()
export class DhcpHostRoutes implements RouteProvider {
  readonly rules = {
    'get_dhcp-agents': ADMIN,
    'get_dhcp-networks': ADMIN,
    'create_dhcp-network': ADMIN,
    'delete_dhcp-network': ADMIN,
  };

  constructor(
    private readonly hosts: DhcpHosts,
    private readonly ports: Ports,
  ) {}

  routes(api: Api): Route[] {
    const routes: (Route & { rule: string })[] = [
      {
        method: 'GET',
        path: 'networks/:network_id/dhcp-agents',
        rule: 'get_dhcp-agents',
        status: 200,
        handle: (request) =>
          list(api, request.caller, agents, (session) => this.hosts.agentIdsOf(session, request.param('network_id'))),
      },
      {
        method: 'GET',
        path: 'agents/:agent_id/dhcp-networks',
        rule: 'get_dhcp-networks',
        status: 200,
        handle: (request) =>
          list(api, request.caller, networks, (session) => this.hosts.networkIdsOn(session, request.param('agent_id'))),
      },
      {
        method: 'POST',
        path: 'agents/:agent_id/dhcp-networks',
        rule: 'create_dhcp-network',
        status: 201,
        request: addBody.schema,
        handle: (request) => this.#add(api, request),
      },
      {
        method: 'DELETE',
        path: 'agents/:agent_id/dhcp-networks/:network_id',
        rule: 'delete_dhcp-network',
        status: 204,
        handle: (request) => this.#remove(api, request),
      },
    ];
    return routes.map((route) => ({
      ...route,
      extension: 'dhcp_agent_scheduler',
      handle(request) {
        request.caller.enforce(route.rule, {});
        return route.handle(request);
      },
    }));
  }

  /** Clients parse the reply, which is JSON's null. */
  async #add(api: Api, request: ApiRequest): Promise<null> {
    const { caller } = request;
    const { network_id } = parseInput('the body', addBody, request.body);
    await api.writes.update('add_dhcp_network', async (tx) => {
      const network = await api.resource(networks).load(tx, caller, network_id, undefined, new Set(['id']));
      const hosting = await this.hosts.add(tx, request.param('agent_id'), String(network.id));
      api.writes.announce(tx, caller, 'dhcp_agent.network.add', payloadOf(hosting));
    });
    return null;
  }

  async #remove(api: Api, request: ApiRequest): Promise<void> {
    await api.writes.delete('remove_dhcp_network', async (tx) => {
      const hosting = await this.hosts.remove(tx, request.param('agent_id'), request.param('network_id'));
      await this.#reservePorts(tx, hosting);
      api.writes.announce(tx, request.caller, 'dhcp_agent.network.remove', payloadOf(hosting));
    });
  }

  /** The next agent takes over such a port, so guests keep the address of their DHCP and name server. */
  async #reservePorts(tx: Transaction, hosting: DhcpHosting): Promise<void> {
    for (const { id } of await tx.find(PortRow, { network_id: hosting.network_id, device_id: dhcpDeviceId(hosting) })) {
      const port = await this.ports.lockAndGet(tx, EVERYTHING, id);
      await this.ports.update(tx, EVERYTHING, port, { device_id: 'reserved_dhcp_port' });
    }
  }
}
