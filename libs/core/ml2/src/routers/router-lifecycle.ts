import { announce } from '@deuteron/bus';
import type { Transaction } from '@deuteron/platform/database';
import type { Caller } from '@deuteron/platform/rest';
import {
  Routers,
  routesExcept,
  withPrimaryGateway,
  type ExtraRoute,
  type GatewayPlan,
  type InterfaceRequest,
  type Router,
  type RouterInterface,
  type RouterPatch,
  type RouterRef,
} from '@deuteron/plugins/router';
import { checkRoutesCanGo, checkSubnetsCanLeaveRouter, releaseRouterFromVpn } from '@deuteron/plugins/vpn';
import { Injectable } from '@nestjs/common';

/** A user's changes to how a router is wired. Each passes through here, so that what is built on it can object. */
@Injectable()
export class RouterLifecycle {
  constructor(private readonly routers: Routers) {}

  /** Old routes go before the gateway changes and new ones come after, so one request can move both. */
  async update(tx: Transaction, caller: Caller, router: Router, patch: RouterPatch): Promise<void> {
    const { routes, external_gateway_info } = patch;
    await this.routers.update(tx, router, patch);
    if (routes) await this.removeRoutes(tx, router, routesExcept(router.routes, routes));
    if (external_gateway_info !== undefined)
      await this.changeGateways(tx, caller, router, withPrimaryGateway(external_gateway_info));
    if (routes) await this.routers.addRoutes(tx, router, routes);
  }

  async removeRoutes(tx: Transaction, router: RouterRef, routes: readonly ExtraRoute[]): Promise<void> {
    await checkRoutesCanGo(tx, router.id, routes);
    await this.routers.removeRoutes(tx, router, routes);
  }

  async changeGateways(tx: Transaction, caller: Caller, router: RouterRef, plan: GatewayPlan): Promise<void> {
    await this.routers.changeGateways(tx, caller, router, plan);
  }

  async addInterface(
    tx: Transaction,
    caller: Caller,
    router: RouterRef,
    request: InterfaceRequest,
  ): Promise<RouterInterface> {
    const router_interface = await this.routers.addInterface(tx, caller, router, request);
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
    await checkSubnetsCanLeaveRouter(tx, caller, router.id, router_interface.subnet_ids);
    announce(tx, caller.context, 'router.interface.delete', { router_interface });
    return router_interface;
  }

  async delete(tx: Transaction, caller: Caller, router: RouterRef): Promise<void> {
    await releaseRouterFromVpn(tx, caller, router.id);
    await this.routers.remove(tx, caller, router);
  }
}
