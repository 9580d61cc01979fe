import { announce } from '@deuteron/bus';
import { Hooks } from '@deuteron/core/extensions';
import type { Transaction } from '@deuteron/platform/database';
import type { Caller } from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import { RouterHooks } from '../router-hooks.js';
import { routesExcept } from './extra-routes.js';
import { withPrimaryGateway } from './gateway-plans.js';
import type {
  ExtraRoute,
  InterfaceRequest,
  Router,
  RouterInterface,
  RouterPatch,
  RouterRef,
} from './router.resource.js';
import { Routers } from './routers.js';

/** A user's changes to a router. Each passes through here, so that other plugins can veto it. */
@Injectable()
export class RouterLifecycle {
  constructor(
    private readonly routers: Routers,
    private readonly hooks: Hooks,
  ) {}

  /** Old routes go before the gateway changes and new ones come after, so one request can move both. */
  async update(tx: Transaction, caller: Caller, router: Router, patch: RouterPatch): Promise<void> {
    const { routes, external_gateway_info } = patch;
    await this.routers.update(tx, router, patch);
    if (routes) await this.removeRoutes(tx, router, routesExcept(router.routes, routes));
    if (external_gateway_info !== undefined)
      await this.routers.changeGateways(tx, caller, router, withPrimaryGateway(external_gateway_info));
    if (routes) await this.routers.addRoutes(tx, router, routes);
  }

  async removeRoutes(tx: Transaction, router: RouterRef, routes: readonly ExtraRoute[]): Promise<void> {
    await this.hooks.together(RouterHooks, (hooks) => hooks.beforeRoutesRemoved?.(tx, router.id, routes));
    await this.routers.removeRoutes(tx, router, routes);
  }

  async addInterface(
    tx: Transaction,
    caller: Caller,
    router: RouterRef,
    request: InterfaceRequest,
  ): Promise<RouterInterface> {
    const router_interface = await this.routers.addInterface(tx, caller, router, request);
    await this.hooks.together(RouterHooks, (hooks) => hooks.afterInterfaceAdded?.(tx, router.id));
    announce(tx, caller.context, 'router.interface.create', { router_interface });
    return router_interface;
  }

  async removeInterface(
    tx: Transaction,
    caller: Caller,
    router: RouterRef,
    request: InterfaceRequest,
  ): Promise<RouterInterface> {
    const router_interface = await this.routers.removeInterface(tx, caller, router, request);
    await this.hooks.together(RouterHooks, (hooks) =>
      hooks.afterPortChanged?.(tx, caller, router.id, router_interface.subnet_ids),
    );
    announce(tx, caller.context, 'router.interface.delete', { router_interface });
    return router_interface;
  }

  async delete(tx: Transaction, caller: Caller, router: RouterRef): Promise<void> {
    await this.hooks.together(RouterHooks, (hooks) => hooks.beforeDelete?.(tx, caller, router.id));
    await this.routers.remove(tx, caller, router);
  }
}
