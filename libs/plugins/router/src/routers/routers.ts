import { randomUUID } from 'node:crypto';
import { Ports } from '@deuteron/core/ports';
import { AvailabilityZoneNotFound, culprits } from '@deuteron/core/resources';
import {
  DefaultRouteOptions,
  deleteObjects,
  insertObjects,
  Locks,
  ProviderAssociationRow,
  RouterExtrasRow,
  RouterRouteRow,
  RouterRow,
  updateObject,
} from '@deuteron/model';
import type { Session, Transaction } from '@deuteron/platform/database';
import { byIds, type Query, type Viewer } from '@deuteron/platform/rest';
import { allNamed, Config } from '@deuteron/platform/runtime';
import { Flavors } from '@deuteron/plugins/flavors';
import { Injectable } from '@nestjs/common';
import type { Actor } from '../actor.js';
import { RouterInUse, RouterNotFound } from '../errors.js';
import { RouterOptions } from '../options.js';
import { ConfiguredRouterBackend, type RouterMode } from '../router-backend.js';
import type { RouterPortsChange } from './dependents.js';
import { ExtraRoutes } from './extra-routes.js';
import { withOnlyGateways, withPrimaryGateway, type GatewayPlan } from './gateway-plans.js';
import { Gateways } from './gateways.js';
import { Interfaces } from './interfaces.js';
import { allPortsOf, isInterface, routerChangeLocks } from './router-ports.js';
import { readRouters } from './router-reader.js';
import type {
  ExtraRoute,
  InterfaceRequest,
  NewRouter,
  Router,
  RouterInterface,
  RouterPatch,
  RouterRef,
} from './router.resource.js';

/** The writer of routers. Each change revises the router. It checks no policy and calls no hooks. */
@Injectable()
export class Routers {
  readonly #options: RouterOptions;
  readonly #defaults: DefaultRouteOptions;

  constructor(
    private readonly interfaces: Interfaces,
    private readonly gateways: Gateways,
    private readonly routes: ExtraRoutes,
    private readonly ports: Ports,
    private readonly flavors: Flavors,
    private readonly backend: ConfiguredRouterBackend,
    config: Config,
  ) {
    this.#options = config.get(RouterOptions);
    this.#defaults = config.get(DefaultRouteOptions);
  }

  read(session: Session, query: Query): Promise<Router[]> {
    return readRouters(session, query, this.backend.get(), this.#defaults);
  }

  async get(session: Session, viewer: Viewer, id: string): Promise<Router> {
    const [router] = await this.read(session, byIds(viewer, [id]));
    if (!router) throw new RouterNotFound(id);
    return router;
  }

  async create(tx: Transaction, viewer: Viewer, router: NewRouter): Promise<string> {
    const id = randomUUID();
    const { project_id, name = '', description, admin_state_up = true, flavor_id, external_gateway_info } = router;
    const { availability_zone_hints: hints = [] } = router;
    const zones = hints.length > 0 ? hints.toSorted() : this.#options.default_availability_zones;
    const backend = this.backend.get();
    const { flavored } = await allNamed({
      flavored: flavor_id ? this.flavors.providerOf(tx, 'L3_ROUTER_NAT', flavor_id) : undefined,
      zones: this.#checkZones(tx, zones),
    });
    const mode = backend.modeFor(router, flavored?.driver);
    const provider_name = this.flavors.providerName('L3_ROUTER_NAT', backend.driverFor?.(mode));

    const row = { id, project_id, name, description, admin_state_up, flavor_id, status: 'ACTIVE', enable_snat: true };
    const extras = {
      ...this.#extrasOf(id, mode, router),
      availability_zone_hints: JSON.stringify(zones),
    };
    await insertObjects(tx, RouterRow, [row], () => [
      tx.insert(RouterExtrasRow, [extras]),
      tx.insert(ProviderAssociationRow, [{ provider_name, resource_id: id }]),
    ]);
    await backend.afterCreate?.(tx, id);
    if (external_gateway_info) await this.changeGateways(tx, viewer, row, withPrimaryGateway(external_gateway_info));
    return id;
  }

  /** Applies a patch but for its gateway and routes. */
  update(tx: Transaction, { id }: RouterRef, patch: RouterPatch): Promise<void> {
    return this.#change(tx, id, () => this.#store(tx, id, patch));
  }

  async #store(tx: Transaction, id: string, patch: RouterPatch): Promise<void> {
    const { name, description, admin_state_up } = patch;
    const backend = this.backend.get();
    const mode = backend.modeFor(patch);
    const extras = {
      ha: patch.ha ?? undefined,
      distributed: patch.distributed ?? undefined,
      enable_default_route_ecmp: patch.enable_default_route_ecmp ?? undefined,
      enable_default_route_bfd: patch.enable_default_route_bfd ?? undefined,
    };
    const { updated } = await tx.lock(Locks.revise(RouterRow, [id]), () => ({
      router: updateObject(tx, RouterRow, id, { name, description, admin_state_up }),
      updated: tx.update(RouterExtrasRow, { router_id: id }, extras),
    }));
    const missedRow = updated === 0 && Object.values(extras).some((value) => value !== undefined);
    if (!missedRow || (await tx.findOne(RouterExtrasRow, { router_id: id }))) return;
    // Where the mode chooses the provider, a router without the row has been running in neither mode, and stays so.
    const distributed = patch.distributed ?? (backend.driverFor ? false : mode.distributed);
    await tx.insert(RouterExtrasRow, [this.#extrasOf(id, { distributed, ha: patch.ha ?? false }, patch)]);
  }

  #change<T>(tx: Transaction, id: string, write: () => Promise<T>): Promise<T> {
    return this.backend.get().aroundChange?.(tx, id, write) ?? write();
  }

  async #checkZones(session: Session, hints: readonly string[]): Promise<void> {
    if (hints.length === 0) return;
    const zones = await this.backend.get().zones(session);
    const unknown = hints.filter((hint) => !zones.includes(hint));
    if (unknown.length > 0) throw new AvailabilityZoneNotFound(unknown);
  }

  /** The first row in `router_extra_attributes` of a new router, or of one that is older than that table. */
  #extrasOf(router_id: string, mode: RouterMode, given: Pick<RouterPatch, keyof DefaultRouteOptions>): RouterExtrasRow {
    return {
      router_id,
      ...mode,
      service_router: false,
      ha_vr_id: 0,
      availability_zone_hints: '[]',
      enable_default_route_ecmp: given.enable_default_route_ecmp ?? this.#defaults.enable_default_route_ecmp,
      enable_default_route_bfd: given.enable_default_route_bfd ?? this.#defaults.enable_default_route_bfd,
    };
  }

  /** Its gateways and routes go with it; an interface keeps it. */
  async remove(tx: Transaction, viewer: Viewer, { id }: RouterRef): Promise<void> {
    const routerPorts = await tx.lock(routerChangeLocks(id), () => allPortsOf(tx, id));
    const interfaces = routerPorts.filter(isInterface);
    if (interfaces.length > 0)
      throw new RouterInUse(id, `remove its interfaces first (${culprits(viewer, 'port', interfaces)})`);
    // The deletion of the routes is sent first, since a route that needs a gateway would keep it.
    await Promise.all([
      tx.delete(RouterRouteRow, { router_id: id }),
      this.gateways.change(tx, viewer, id, withOnlyGateways([])),
    ]);
    await this.ports.remove(
      tx,
      routerPorts.filter(({ isGateway }) => !isGateway),
    );
    await this.backend.get().beforeRemove?.(tx, id);
    await Promise.all([tx.delete(ProviderAssociationRow, { resource_id: id }), deleteObjects(tx, RouterRow, [id])]);
  }

  /** Resolves to the router's ports before and after. */
  changeGateways(tx: Transaction, viewer: Viewer, { id }: RouterRef, plan: GatewayPlan): Promise<RouterPortsChange> {
    return this.#change(tx, id, () => this.gateways.change(tx, viewer, id, plan));
  }

  addInterface(tx: Transaction, actor: Actor, router: RouterRef, request: InterfaceRequest): Promise<RouterInterface> {
    return this.#change(tx, router.id, () => this.interfaces.add(tx, actor, router, request));
  }

  removeInterface(
    tx: Transaction,
    actor: Actor,
    router: RouterRef,
    request: InterfaceRequest,
  ): Promise<RouterInterface> {
    return this.#change(tx, router.id, () => this.interfaces.remove(tx, actor, router, request));
  }

  addRoutes(tx: Transaction, router: RouterRef, routes: readonly ExtraRoute[]): Promise<void> {
    return this.routes.add(tx, router, routes);
  }

  removeRoutes(tx: Transaction, router: RouterRef, routes: readonly ExtraRoute[]): Promise<void> {
    return this.routes.remove(tx, router, routes);
  }
}
