/**
 * Finds the most even spread of gateways that their choices allow and, of all such spreads, one that takes the fewest
 * moves. That is a minimum-cost flow: load passes along the cheapest chain of chassis for as long as a chain helps.
 */
import type { GatewayMove } from '@deuteron/bus';
import { MAX_MEMBERS } from '../chassis/groups.js';

export interface Gateway {
  readonly routerId: string;
  readonly host: string;
  /** The highest priority first. */
  readonly standbys: readonly string[];
  /** The chassis that may host it, which include its host. None if it must stay. */
  readonly choices: readonly string[];
}

/** How many gateways of one pool a chassis has, and is to have. */
interface Share {
  readonly chassis: string;
  readonly before: number;
  after: number;
}

/** Gateways with the same choices, any of which can take another's place. */
interface Pool {
  readonly gateways: readonly Gateway[];
  readonly shares: readonly Share[];
}

/** The cheapest known way to pass one gateway's load to a chassis, with the last step of it. */
interface Chain {
  readonly cost: number;
  readonly step?: { readonly from: Share; readonly to: Share };
}

export function loadsOf(hosts: readonly string[]): Map<string, number> {
  const loads = new Map<string, number>();
  for (const host of hosts) loads.set(host, (loads.get(host) ?? 0) + 1);
  return loads;
}

function poolsOf(all: readonly Gateway[]): Pool[] {
  const byChoices = Map.groupBy(all, ({ choices }) => JSON.stringify(choices.toSorted()));
  return Array.from(byChoices.values(), (gateways) => {
    const loads = loadsOf(gateways.map(({ host }) => host));
    const shares = (gateways[0]?.choices ?? []).map((chassis) => {
      const before = loads.get(chassis) ?? 0;
      return { chassis, before, after: before };
    });
    return { gateways, shares };
  });
}

/** Taking a gateway from a chassis costs a move, unless the plan had put it there. Giving one back saves a move. */
const costOfTaking = ({ before, after }: Share) => (after > before ? 0 : 1);
const costOfGiving = ({ before, after }: Share) => (after < before ? -1 : 0);

/** Bellman and Ford's search, from all chassis at once. */
function cheapestChains(pools: readonly Pool[], startCost: (chassis: string) => number) {
  const chains = new Map<string, Chain>();
  const costTo = ({ chassis }: Share) => chains.get(chassis)?.cost ?? startCost(chassis);
  for (let improved = true; improved;) {
    improved = false;
    for (const { shares } of pools) {
      let [from, costOut]: [Share | undefined, number] = [undefined, Infinity];
      for (const share of shares) {
        const cost = costTo(share) + costOfTaking(share);
        if (share.after > 0 && cost < costOut) [from, costOut] = [share, cost];
      }
      for (const to of shares) {
        const cost = costOut + costOfGiving(to);
        if (!from || cost >= costTo(to)) continue;
        chains.set(to.chassis, { cost, step: { from, to } });
        improved = true;
      }
    }
  }
  return chains;
}

/** Passes one gateway's load on, if that makes the spread more even, or as even with fewer moves. */
function improve(pools: readonly Pool[], loads: Map<string, number>): boolean {
  const loadOn = (chassis: string) => loads.get(chassis) ?? 0;
  // One step toward an even spread outweighs the moves of any chain, which passes each pool at most once.
  const weight = pools.length + 1;
  const chains = cheapestChains(pools, (chassis) => -weight * loadOn(chassis));
  let [best, bestCost]: [Chain | undefined, number] = [undefined, 0];
  for (const [chassis, chain] of chains) {
    const cost = chain.cost + weight * (loadOn(chassis) + 1);
    if (cost < bestCost) [best, bestCost] = [chain, cost];
  }
  for (let step = best?.step; step; step = chains.get(step.from.chassis)?.step) {
    const { from, to } = step;
    from.after--;
    to.after++;
    loads.set(from.chassis, loadOn(from.chassis) - 1).set(to.chassis, loadOn(to.chassis) + 1);
  }
  return best !== undefined;
}

/** Gateways go to their own standbys where they can, so that their groups keep their members. */
function movesIn({ gateways, shares }: Pool): GatewayMove[] {
  const surplus = new Map(shares.map(({ chassis, before, after }) => [chassis, before - after]));
  const surplusOn = (chassis: string) => surplus.get(chassis) ?? 0;
  const moves = new Map<Gateway, GatewayMove>();
  for (let rank = 0; rank < MAX_MEMBERS; rank++) {
    for (const gateway of gateways) {
      const { routerId, host, standbys, choices } = gateway;
      if (moves.has(gateway) || surplusOn(host) <= 0) continue;
      const offered = rank < MAX_MEMBERS - 1 ? standbys.slice(rank, rank + 1) : choices;
      const to = offered.find((chassis) => surplusOn(chassis) < 0);
      if (to === undefined) continue;
      surplus.set(host, surplusOn(host) - 1).set(to, surplusOn(to) + 1);
      moves.set(gateway, { router_id: routerId, from: host, to });
    }
  }
  return [...moves.values()];
}

export function balance(gateways: readonly Gateway[]): GatewayMove[] {
  const pools = poolsOf(gateways);
  const loads = loadsOf(gateways.map(({ host }) => host));
  while (improve(pools, loads));
  return pools.flatMap(movesIn);
}
