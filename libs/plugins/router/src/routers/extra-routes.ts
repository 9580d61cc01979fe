import { Quotas } from '@deuteron/core/quotas';
import { canonicalAddress, Cidr, overlapsAnyOf, versionOf } from '@deuteron/ip';
import { deleteFrom, Locks, RouterRouteRow, RouterRow } from '@deuteron/model';
import { sql, type Session, type Transaction } from '@deuteron/platform/database';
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

/** Tells why a router with these ports could not use a route's next hop, if it could not. */
export function obstaclesOf(routerPorts: readonly RouterPort[]): (route: ExtraRoute) => string | undefined {
  const addresses = routerPorts.flatMap((routerPort) => routerPort.addresses);
  const own = new Set(addresses.map(({ ip_address }) => ip_address));
  const blocks = addresses.map(({ cidr }) => Cidr.parse(cidr));
  const isOnLink = {
    4: overlapsAnyOf(blocks.filter(({ version }) => version === 4)),
    6: overlapsAnyOf(blocks.filter(({ version }) => version === 6)),
  };
  return ({ destination, nexthop }) => {
    const version = versionOf(nexthop);
    if (versionOf(destination) !== version) return 'the destination and the next hop are of different IP versions';
    if (own.has(nexthop)) return "the next hop is the router's own address";
    return isOnLink[version](Cidr.parse(nexthop)) ? undefined : 'the next hop is on no subnet of the router';
  };
}

/** A route that works with the ports before a change, and not with those after it. */
export async function strandedRoute(
  session: Session,
  router_id: string,
  before: readonly RouterPort[],
  after: readonly RouterPort[],
): Promise<ExtraRoute | undefined> {
  const routes = await session.find(RouterRouteRow, { router_id });
  const [formerObstacleTo, obstacleTo] = [obstaclesOf(before), obstaclesOf(after)];
  return routes.find((route) => obstacleTo(route) !== undefined && formerObstacleTo(route) === undefined);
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
    const obstacleTo = obstaclesOf(routerPorts);
    for (const route of added) {
      const obstacle = obstacleTo(route);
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
    const pairs = removed.map(({ destination, nexthop }) => sql`(${destination}, ${nexthop})`);
    await tx.execute(
      deleteFrom('routerroutes')
        .where('router_id', '=', id)
        .where(sql<boolean>`(destination, nexthop) IN (${pairs})`),
    );
  }
}
