import { Quotas } from '@deuteron/core/quotas';
import { canonicalAddress, Cidr, versionOf } from '@deuteron/ip';
import { deleteFrom, Locks, RouterRouteRow, RouterRow } from '@deuteron/model';
import type { Session, Transaction } from '@deuteron/platform/database';
import { Injectable } from '@nestjs/common';
import { InvalidRoutes } from '../errors.js';
import { routerChangeLocks, routerPortsOf, type RouterPort } from './router-ports.js';
import type { ExtraRoute, RouterRef } from './router.resource.js';

/** Neutron stores a route as it was spelled. */
function keyOf({ destination, nexthop }: ExtraRoute): string {
  return `${Cidr.parse(destination).toString()} ${canonicalAddress(nexthop)}`;
}

export function routesExcept(routes: readonly ExtraRoute[], excluded: readonly ExtraRoute[]): ExtraRoute[] {
  const seen = new Set(excluded.map(keyOf));
  return routes.filter((route) => seen.size < seen.add(keyOf(route)).size);
}

/** Why a router with these ports could not use the next hop, if it could not. */
function obstacleTo({ destination, nexthop }: ExtraRoute, routerPorts: readonly RouterPort[]): string | undefined {
  if (versionOf(destination) !== versionOf(nexthop))
    return 'the destination and the next hop are of different IP versions';
  const addresses = routerPorts.flatMap((routerPort) => routerPort.addresses);
  if (addresses.some(({ ip_address }) => ip_address === nexthop)) return "the next hop is the router's own address";
  if (addresses.some(({ cidr }) => Cidr.parse(cidr).has(nexthop))) return undefined;
  return 'the next hop is on no subnet of the router';
}

/** A route that works with the ports before a change, and not with those after it. */
export async function strandedRoute(
  session: Session,
  router_id: string,
  before: readonly RouterPort[],
  after: readonly RouterPort[],
): Promise<ExtraRoute | undefined> {
  const routes = await session.find(RouterRouteRow, { router_id });
  return routes.find((route) => obstacleTo(route, after) !== undefined && obstacleTo(route, before) === undefined);
}

@Injectable()
export class ExtraRoutes {
  constructor(private readonly quotas: Quotas) {}

  /** Those that the router has already are skipped. */
  async add(tx: Transaction, { id: router_id, project_id }: RouterRef, routes: readonly ExtraRoute[]): Promise<void> {
    const { routerPorts, present } = await tx.lock(routerChangeLocks(router_id), () => ({
      routerPorts: routerPortsOf(tx, router_id),
      present: tx.find(RouterRouteRow, { router_id }),
    }));
    const added = routesExcept(routes, present);
    if (added.length === 0) return;
    await this.quotas.checkPerObject(tx, 'router_route', project_id ?? '', present.length + added.length);
    for (const route of added) {
      const obstacle = obstacleTo(route, routerPorts);
      if (obstacle !== undefined) throw new InvalidRoutes(route, obstacle);
    }
    await tx.insert(
      RouterRouteRow,
      added.map((route) => ({ ...route, router_id })),
    );
  }

  /** Those that the router does not have are skipped. */
  async remove(tx: Transaction, { id }: RouterRef, routes: readonly ExtraRoute[]): Promise<void> {
    if (routes.length === 0) return;
    const present = await tx.lock(Locks.revise(RouterRow, [id]), () => tx.find(RouterRouteRow, { router_id: id }));
    const unwanted = new Set(routes.map(keyOf));
    const removed = present.filter((route) => unwanted.has(keyOf(route)));
    if (removed.length === 0) return;
    await tx.execute(
      deleteFrom('routerroutes')
        .where('router_id', '=', id)
        .where((eb) => eb.or(removed.map(({ destination, nexthop }) => eb.and({ destination, nexthop })))),
    );
  }
}
