import type { Observed } from '@deuteron/backends/ovn/engine';
import { gatewayRouterIds, hostingWatches, hostsOf } from './hosting.js';
import { rolesOf, type GatewayRole } from './scheduler.js';

/** Counts every router once, and from then on only those that change, so that scheduling costs the same in any cloud. */
class RoleCounts {
  readonly #counts = new Map<GatewayRole, number>();
  readonly #counted = new Map<string, readonly GatewayRole[]>();

  constructor(private readonly observed: Observed) {
    for (const id of gatewayRouterIds(observed)) this.#recount(id);
    for (const { table, ids } of hostingWatches((id) => [id])) {
      observed.anyTable(table).onChange((change) => {
        for (const id of ids(change, observed)) this.#recount(id);
      });
    }
  }

  of(role: GatewayRole): number {
    return this.#counts.get(role) ?? 0;
  }

  #recount(routerId: string): void {
    const roles = rolesOf(hostsOf(this.observed, routerId));
    for (const role of this.#counted.get(routerId) ?? []) this.#counts.set(role, this.of(role) - 1);
    for (const role of roles) this.#counts.set(role, this.of(role) + 1);
    if (roles.length > 0) this.#counted.set(routerId, roles);
    else this.#counted.delete(routerId);
  }
}

const countsByReplica = new WeakMap<Observed, RoleCounts>();

/** For how many routers Northbound gives a chassis this role. */
export function loadOn(observed: Observed, role: GatewayRole): number {
  const counts = countsByReplica.get(observed) ?? new RoleCounts(observed);
  countsByReplica.set(observed, counts);
  return counts.of(role);
}
