import { agents } from '@deuteron/core/agents';
import { ADMIN } from '@deuteron/core/resources';
import { VpnAgentBindingRow } from '@deuteron/model';
import {
  byIds,
  object,
  parseInput,
  ProvidesRoutes,
  text,
  type Api,
  type ApiRequest,
  type Item,
  type Route,
  type RouteProvider,
} from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import { routers } from '@deuteron/plugins/router';
import { Injectable } from '@nestjs/common';
import { VpnaasClient } from './vpnaas-client.js';

const addBody = object({ router_id: text() });

/** Which agent hosts a router's VPN services. */
@ProvidesRoutes()
@Injectable()
export class VpnHostingRoutes implements RouteProvider {
  readonly rules = {
    'get_vpn-agents': ADMIN,
    'get_vpn-routers': ADMIN,
    'create_vpn-router': ADMIN,
    'delete_vpn-router': ADMIN,
  };

  constructor(private readonly vpnaas: VpnaasClient) {}

  routes(api: Api): Route[] {
    const routes: (Route & { rule: string })[] = [
      {
        method: 'GET',
        path: 'routers/:router_id/vpn-agents',
        rule: 'get_vpn-agents',
        status: 200,
        handle: async (request) => ({ agents: await this.#agentsOf(api, request) }),
      },
      {
        method: 'GET',
        path: 'agents/:agent_id/vpn-routers',
        rule: 'get_vpn-routers',
        status: 200,
        handle: async (request) => ({ routers: await this.#routersOn(api, request) }),
      },
      {
        method: 'POST',
        path: 'agents/:agent_id/vpn-routers',
        rule: 'create_vpn-router',
        status: 201,
        request: addBody.schema,
        handle: (request) =>
          this.#change(api, request, 'add_router', parseInput('the body', addBody, request.body).router_id),
      },
      {
        method: 'DELETE',
        path: 'agents/:agent_id/vpn-routers/:router_id',
        rule: 'delete_vpn-router',
        status: 204,
        handle: async (request) => {
          await this.#change(api, request, 'remove_router', request.param('router_id'));
        },
      },
    ];
    return routes.map((route) => ({
      ...route,
      extension: 'vpn-agent-scheduler',
      handle(request) {
        request.caller.enforce(route.rule, {});
        return route.handle(request);
      },
    }));
  }

  #agentsOf(api: Api, request: ApiRequest): Promise<Item[]> {
    const { caller } = request;
    const listed = api.resource(agents);
    return api.db.snapshot(async (session) => {
      const { id } = await api.resource(routers).load(session, caller, request.param('router_id'));
      const bindings = await session.find(VpnAgentBindingRow, { router_id: String(id) });
      const found = await listed.read(
        session,
        byIds(
          caller,
          bindings.map(({ vpn_agent_id }) => vpn_agent_id),
        ),
      );
      return found.map(listed.presenter(caller));
    });
  }

  #routersOn(api: Api, request: ApiRequest): Promise<Item[]> {
    const { caller } = request;
    const listed = api.resource(routers);
    return api.db.snapshot(async (session) => {
      const { id } = await api.resource(agents).load(session, caller, request.param('agent_id'));
      const bindings = await session.find(VpnAgentBindingRow, { vpn_agent_id: String(id) });
      const found = await listed.read(
        session,
        byIds(
          caller,
          bindings.map(({ router_id }) => router_id),
        ),
      );
      return found.map(listed.presenter(caller));
    });
  }

  async #change(
    api: Api,
    request: ApiRequest,
    method: 'add_router' | 'remove_router',
    routerId: string,
  ): Promise<null> {
    const { caller } = request;
    const { agent, router } = await api.db.snapshot((session) =>
      allNamed({
        agent: api.resource(agents).load(session, caller, request.param('agent_id')),
        router: api.resource(routers).load(session, caller, routerId),
      }),
    );
    await this.vpnaas.changeHosting(caller, method, String(agent.id), String(router.id));
    return null;
  }
}
