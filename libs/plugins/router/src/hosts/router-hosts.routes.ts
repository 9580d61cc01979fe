import { TRANSLATOR, type HostChange, type HostRefusal } from '@deuteron/bus';
import { agents } from '@deuteron/core/agents';
import { ADMIN } from '@deuteron/core/resources';
import { RpcClient } from '@deuteron/platform/messaging';
import {
  ApiError,
  byIds,
  failingAs,
  int,
  isStorable,
  nullable,
  object,
  parseInput,
  ProvidesRoutes,
  text,
  wrappedSchema,
  type Api,
  type ApiRequest,
  type ResourceDefinition,
  type Route,
  type RouteProvider,
} from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import { routers } from '../routers/router.resource.js';

/** Outlasts a failover of the translator. */
const CALL_TIMEOUT_MS = 8000;
const HIGHEST_PRIORITY = 32767;

const placing = { ha_chassis_priority: failingAs('InvalidHAChassisPriority', nullable(int(0, HIGHEST_PRIORITY))) };
const addBody = object({ router_id: text() }, placing);
const updateBody = object({}, placing);

const NOTIFIED = { add: 'l3_agent.router.add', update: 'l3_agent.router.update', remove: 'l3_agent.router.remove' };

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

/** Which chassis host a router's gateways. Only Northbound knows, so every route asks the translator. */
@ProvidesRoutes()
@Injectable()
export class RouterHostRoutes implements RouteProvider {
  readonly rules = {
    'get_l3-routers': ADMIN,
    'create_l3-router': ADMIN,
    'update_l3-router': ADMIN,
    'delete_l3-router': ADMIN,
    'get_l3-agents': ADMIN,
  };

  constructor(private readonly rpc: RpcClient) {}

  routes(api: Api): Route[] {
    if (!api.features.has('l3_agent_scheduler')) return [];
    const listOf = (definition: ResourceDefinition) =>
      wrappedSchema(definition.plural, { type: 'array', items: api.resource(definition).shape.schemaOf('view') });
    const routes: (Route & { rule: string })[] = [
      {
        method: 'GET',
        path: 'routers/:router_id/l3-agents',
        rule: 'get_l3-agents',
        status: 200,
        response: listOf(agents),
        handle: async (request) => ({ agents: await this.#hostsOf(api, request) }),
      },
      {
        method: 'GET',
        path: 'agents/:agent_id/l3-routers',
        rule: 'get_l3-routers',
        status: 200,
        response: listOf(routers),
        handle: async (request) => ({ routers: await this.#routersOn(api, request) }),
      },
      {
        method: 'POST',
        path: 'agents/:agent_id/l3-routers',
        rule: 'create_l3-router',
        status: 201,
        request: addBody.schema,
        handle: (request) => {
          const { router_id, ha_chassis_priority } = parseInput('the body', addBody, request.body);
          return this.#change(api, request, 'add', router_id, ha_chassis_priority);
        },
      },
      {
        method: 'PUT',
        path: 'agents/:agent_id/l3-routers/:router_id',
        rule: 'update_l3-router',
        status: 200,
        request: updateBody.schema,
        handle: (request) => {
          const { ha_chassis_priority } = parseInput('the body', updateBody, request.body);
          return this.#change(api, request, 'update', request.param('router_id'), ha_chassis_priority);
        },
      },
      {
        method: 'DELETE',
        path: 'agents/:agent_id/l3-routers/:router_id',
        rule: 'delete_l3-router',
        status: 204,
        handle: async (request) => {
          await this.#change(api, request, 'remove', request.param('router_id'));
        },
      },
    ];
    return routes.map((route) => ({
      ...route,
      extension: 'l3_agent_scheduler',
      handle(request) {
        request.caller.enforce(route.rule, {});
        return route.handle(request);
      },
    }));
  }

  async #hostsOf(api: Api, request: ApiRequest): Promise<unknown[]> {
    const router_id = await this.#routerId(api, request, request.param('router_id'));
    const { hosts } = await this.rpc.call(TRANSLATOR, 'hosts_of_router', { router_id }, { timeoutMs: CALL_TIMEOUT_MS });
    const resource = api.resource(agents);
    const query = byIds(
      request.caller,
      hosts.map(({ chassis_name }) => chassis_name),
    );
    const found = await api.db.snapshot((session) => resource.read(session, query));
    const present = resource.presenter(request.caller);
    return hosts.flatMap(({ chassis_name, priority }) =>
      found
        .filter(({ id }) => id === chassis_name)
        .map((agent) => present({ ...agent, ha_chassis_priority: priority })),
    );
  }

  async #routersOn(api: Api, request: ApiRequest): Promise<unknown[]> {
    const chassis_name = await this.#chassisName(api, request);
    const { router_ids } = await this.rpc.call(
      TRANSLATOR,
      'routers_on_chassis',
      { chassis_name },
      { timeoutMs: CALL_TIMEOUT_MS },
    );
    const resource = api.resource(routers);
    const found = await api.db.snapshot((session) => resource.read(session, byIds(request.caller, router_ids)));
    return found.map(resource.presenter(request.caller));
  }

  /** Clients parse the reply of an addition or update, which is JSON's null. */
  async #change(
    api: Api,
    request: ApiRequest,
    action: HostChange['action'],
    routerId: string,
    priority?: number | null,
  ): Promise<null> {
    const router_id = await this.#routerId(api, request, routerId);
    const chassis_name = await this.#chassisName(api, request);
    const change: HostChange = { action, router_id, chassis_name, priority: priority ?? undefined };
    const { refusal } = await this.rpc.call(TRANSLATOR, 'change_host', change, { timeoutMs: CALL_TIMEOUT_MS });
    if (refusal) throw errorFor(refusal, change);
    await api.writes.update(`${action}_router_host`, (tx) => {
      api.writes.announce(tx, request.caller, NOTIFIED[action], { agent: { id: chassis_name, router_id } });
      return Promise.resolve();
    });
    return null;
  }

  async #routerId(api: Api, { caller }: ApiRequest, id: string): Promise<string> {
    const router = await api.db.snapshot((session) =>
      api.resource(routers).load(session, caller, id, undefined, new Set(['id'])),
    );
    return String(router.id);
  }

  /** A controller's agent has its chassis's name as its id. */
  async #chassisName(api: Api, request: ApiRequest): Promise<string> {
    const id = request.param('agent_id');
    const query = byIds(request.caller, isStorable(id) ? [id] : []);
    const [agent] = await api.db.snapshot((session) => api.resource(agents).read(session, query));
    if (!agent) throw new ApiError(404, 'InvalidL3Agent', `Agent ${id} could not be found.`);
    return String(agent.id);
  }
}
