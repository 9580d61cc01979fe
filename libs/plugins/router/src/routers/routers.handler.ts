import { Quotas } from '@deuteron/core/quotas';
import { Locks, RouterRow } from '@deuteron/model';
import type { Locking, Session, Transaction } from '@deuteron/platform/database';
import {
  action,
  HandlesResource,
  type Action,
  type Caller,
  type Query,
  type ResourceHandler,
} from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import { withMoreGateways, withOnlyGateways, withoutGateways, type GatewayPlan } from './gateway-plans.js';
import { RouterLifecycle } from './router-lifecycle.js';
import {
  gatewaysBody,
  interfaceBody,
  interfaceReply,
  routers,
  routesBody,
  type GatewayRequest,
  type NewRouter,
  type Router,
  type RouterPatch,
} from './router.resource.js';
import { Routers } from './routers.js';

@HandlesResource()
@Injectable()
export class RoutersHandler implements ResourceHandler<typeof routers> {
  readonly definition = routers;

  readonly actions: Record<string, Action<Router>> = {
    add_router_interface: action({
      body: interfaceBody,
      response: interfaceReply.schema,
      run: (tx, caller, router: Router, request) => this.lifecycle.addInterface(tx, caller, router, request),
    }),
    remove_router_interface: action({
      body: interfaceBody,
      response: interfaceReply.schema,
      run: (tx, caller, router: Router, request) => this.lifecycle.removeInterface(tx, caller, router, request),
    }),
    add_extraroutes: action({
      body: routesBody,
      run: (tx, _caller, router: Router, routes) => this.service.addRoutes(tx, router, routes),
    }),
    remove_extraroutes: action({
      body: routesBody,
      run: (tx, _caller, router: Router, routes) => this.lifecycle.removeRoutes(tx, router, routes),
    }),
    add_external_gateways: this.#gatewayAction('add', withMoreGateways),
    update_external_gateways: this.#gatewayAction('update', withOnlyGateways),
    remove_external_gateways: this.#gatewayAction('remove', withoutGateways),
  };

  constructor(
    private readonly service: Routers,
    private readonly lifecycle: RouterLifecycle,
    private readonly quotas: Quotas,
  ) {}

  read(session: Session, query: Query): Promise<Router[]> {
    return this.service.read(session, query);
  }

  lock(id: string): Locking {
    return Locks.revise(RouterRow, [id]);
  }

  async create(tx: Transaction, caller: Caller, bodies: readonly NewRouter[]): Promise<string[]> {
    await this.quotas.admit(
      tx,
      'router',
      bodies.map(({ project_id }) => project_id),
    );
    const ids = [];
    for (const body of bodies) ids.push(await this.service.create(tx, caller, body));
    return ids;
  }

  /** Neutron names a new router's QoS policy only under its gateway. */
  asCreated(router: Router): Router {
    return { ...router, qos_policy_id: undefined, qos_network_policy_id: undefined };
  }

  update(tx: Transaction, caller: Caller, router: Router, patch: RouterPatch): Promise<void> {
    return this.lifecycle.update(tx, caller, router, patch);
  }

  delete(tx: Transaction, caller: Caller, router: Router): Promise<void> {
    return this.lifecycle.delete(tx, caller, router);
  }

  /** A gateway's members have rules of their own, as under `external_gateway_info`, except to name one for removal. */
  #gatewayAction(
    verb: 'add' | 'update' | 'remove',
    planFor: (requests: GatewayRequest[]) => GatewayPlan,
  ): Action<Router> {
    const rule = `${verb}_external_gateways:external_gateways`;
    return action({
      body: gatewaysBody,
      extension: 'external-gateway-multihoming',
      run: async (tx, caller, router: Router, requests) => {
        const members = new Set(verb === 'remove' ? [] : requests.flatMap((request) => Object.keys(request)));
        caller.enforce(rule, router);
        for (const member of members) caller.enforce(`${rule}:${member}`, router);
        await this.service.changeGateways(tx, caller, router, planFor(requests));
      },
    });
  }
}
