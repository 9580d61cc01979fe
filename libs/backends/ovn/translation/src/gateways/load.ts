import type { Observed } from '@deuteron/backends/ovn/engine';
import { gatewayRouterIds, hostingWatches, hostsOf } from './hosting.js';
import { dutiesOf, type Duty } from './scheduler.js';

/** Counts every router once, and from then on only those that change, so that scheduling costs the same in any cloud. */
class Tally {
  readonly #counts = new Map<Duty, number>();
  readonly #counted = new Map<string, readonly Duty[]>();

  constructor(private readonly observed: Observed) {
    for (const id of gatewayRouterIds(observed)) this.#recount(id);
    for (const { table, ids } of hostingWatches((id) => [id])) {
      observed.anyTable(table).onChange((change) => {
        for (const id of ids(change, observed)) this.#recount(id);
      });
    }
  }

  of(duty: Duty): number {
    return this.#counts.get(duty) ?? 0;
  }

  #recount(routerId: string): void {
    const duties = dutiesOf(hostsOf(this.observed, routerId));
    for (const duty of this.#counted.get(routerId) ?? []) this.#counts.set(duty, this.of(duty) - 1);
    for (const duty of duties) this.#counts.set(duty, this.of(duty) + 1);
    if (duties.length > 0) this.#counted.set(routerId, duties);
    else this.#counted.delete(routerId);
  }
}

const tallies = new WeakMap<Observed, Tally>();

/** For how many routers Northbound gives a chassis this duty. */
export function loadOn(observed: Observed, duty: Duty): number {
  const tally = tallies.get(observed) ?? new Tally(observed);
  tallies.set(observed, tally);
  return tally.of(duty);
}
