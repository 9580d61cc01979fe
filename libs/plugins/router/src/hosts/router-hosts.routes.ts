import { agents } from '@deuteron/core/agents';
import { ADMIN } from '@deuteron/core/resources';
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
import { ConfiguredRouterBackend, type RouterHostChange } from '../router-backend.js';
import { routers } from '../routers/router.resource.js';

const HIGHEST_PRIORITY = 32767;

const priorityMember = {
  ha_chassis_priority: failingAs('InvalidHAChassisPriority', nullable(int(0, HIGHEST_PRIORITY))),
};
const addBody = object({ router_id: text() }, priorityMember);
const updateBody = object({}, priorityMember);

const NOTIFIED = { add: 'l3_agent.router.add', update: 'l3_agent.router.update', remove: 'l3_agent.router.remove' };

/** Which agents host a router. */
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

  constructor(private readonly backend: ConfiguredRouterBackend) {}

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
        extension: 'l3-agent-scheduler-ha-chassis-priority',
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
      extension: 'l3_agent_scheduler',
      ...route,
      handle(request) {
        request.caller.enforce(route.rule, {});
        return route.handle(request);
      },
    }));
  }

  async #hostsOf(api: Api, request: ApiRequest): Promise<unknown[]> {
    const router_id = await this.#routerId(api, request, request.param('router_id'));
    const hosts = await this.backend.get().hostsOf(router_id);
    const resource = api.resource(agents);
    const query = byIds(
      request.caller,
      hosts.map(({ agentId }) => agentId),
    );
    const found = await api.db.snapshot((session) => resource.read(session, query));
    const present = resource.presenter(request.caller);
    return hosts.flatMap(({ agentId, attributes }) =>
      found.filter(({ id }) => id === agentId).map((agent) => present({ ...agent, ...attributes })),
    );
  }

  async #routersOn(api: Api, request: ApiRequest): Promise<unknown[]> {
    const agentId = await this.#agentId(api, request);
    const routerIds = await this.backend.get().routersOn(agentId);
    const resource = api.resource(routers);
    const found = await api.db.snapshot((session) => resource.read(session, byIds(request.caller, routerIds)));
    return found.map(resource.presenter(request.caller));
  }

  /** Clients parse the reply of an addition or update, which is JSON's null. */
  async #change(
    api: Api,
    request: ApiRequest,
    action: RouterHostChange['action'],
    routerId: string,
    priority?: number | null,
  ): Promise<null> {
    const router_id = await this.#routerId(api, request, routerId);
    const agentId = await this.#agentId(api, request);
    await this.backend.get().changeHost({ action, routerId: router_id, agentId, priority: priority ?? undefined });
    await api.writes.update(`${action}_router_host`, (tx) => {
      api.writes.announce(tx, request.caller, NOTIFIED[action], { agent: { id: agentId, router_id } });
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

  async #agentId(api: Api, request: ApiRequest): Promise<string> {
    const id = request.param('agent_id');
    const query = byIds(request.caller, isStorable(id) ? [id] : []);
    const [agent] = await api.db.snapshot((session) => api.resource(agents).read(session, query));
    if (!agent) throw new ApiError(404, 'InvalidL3Agent', `Agent ${id} could not be found.`);
    return String(agent.id);
  }
}
