/** Chooses the chassis that may host a router's gateways, and their order. It knows nothing of Northbound. */
import { hash } from 'node:crypto';
import { MAX_MEMBERS, type Member } from '../chassis/groups.js';

export interface Candidate {
  readonly name: string;
  readonly zones: readonly string[];
}

export interface Hosting {
  /** The highest priority first. */
  readonly members: readonly Member[];
  readonly candidates: readonly Candidate[];
  /** The chassis that an administrator has taken the router off. Their places stay empty. */
  readonly excluded: readonly string[];
}

/** A chassis's rank for a router, or its being the standby of a given chassis. Roles are counted to balance them. */
export type GatewayRole = string;

const atRank = (rank: number, name: string): GatewayRole => `${rank} ${name}`;
const takingOver = (host: string, name: string): GatewayRole => `after ${host} ${name}`;

export function rolesOf(members: readonly Member[]): GatewayRole[] {
  const [host, standby] = members;
  const ranks = members.map(({ chassis_name }, rank) => atRank(rank, chassis_name));
  return host && standby ? [...ranks, takingOver(host.chassis_name, standby.chassis_name)] : ranks;
}

export function validMembers({ members, candidates }: Hosting): Member[] {
  return members.filter(({ chassis_name }) => candidates.some(({ name }) => name === chassis_name));
}

function freePlaces(hosting: Hosting): { kept: Member[]; free: Candidate[]; gaps: number } {
  const { candidates, excluded } = hosting;
  const kept = validMembers(hosting);
  const others = candidates.filter(({ name }) => !kept.some(({ chassis_name }) => chassis_name === name));
  const free = others.filter(({ name }) => !excluded.includes(name));
  const places = Math.max(1, MAX_MEMBERS - (others.length - free.length));
  return { kept, free, gaps: Math.max(0, Math.min(places - kept.length, free.length)) };
}

/** With no candidate at all the members stay, so that their order is still there when they return. */
export function isSettled(hosting: Hosting): boolean {
  const { kept, gaps } = freePlaces(hosting);
  return hosting.candidates.length === 0 || (gaps === 0 && kept.length === hosting.members.length);
}

/** Priorities stay as they are if there is room below them. Otherwise they count down to 1. */
function withPriorities(kept: readonly Member[], names: readonly string[]): Member[] {
  const lowest = kept.at(-1)?.priority ?? 0;
  const added = names.slice(kept.length);
  if (added.length > 0 && lowest <= added.length)
    return names.map((chassis_name, rank) => ({ chassis_name, priority: names.length - rank }));
  return [...kept, ...added.map((chassis_name, index) => ({ chassis_name, priority: lowest - 1 - index }))];
}

function compareCosts(a: readonly number[], b: readonly number[]): number {
  return a.map((cost, index) => cost - (b[index] ?? 0)).find((difference) => difference !== 0) ?? 0;
}

/** Serves one batch: it adds its own choices to the load that `stored` reports. */
export class Scheduler {
  readonly #pending = new Map<GatewayRole, number>();

  constructor(private readonly stored: (role: GatewayRole) => number) {}

  /** Valid members keep their order, and only the gaps below them are filled. `seed` settles ties. */
  schedule(hosting: Hosting, seed: string): readonly Member[] {
    if (isSettled(hosting)) return hosting.members;
    const { kept, free, gaps } = freePlaces(hosting);
    const names = kept.map(({ chassis_name }) => chassis_name);
    for (let gap = 0; gap < gaps; gap++) {
      const chosen = hosting.candidates.filter(({ name }) => names.includes(name));
      const [best] = free
        .filter((candidate) => !chosen.includes(candidate))
        .map((candidate) => ({ name: candidate.name, costs: this.#costs(candidate, names, chosen, seed) }))
        .sort((a, b) => compareCosts(a.costs, b.costs));
      if (best) names.push(best.name);
    }
    const members = withPriorities(kept, names);
    this.#count(hosting.members, -1);
    this.#count(members, 1);
    return members;
  }

  /**
   * The costs of giving a chassis the next place, the most important first. A host's standbys are spread over the other
   * chassis, so that the load is still even after it has failed.
   */
  #costs({ name, zones }: Candidate, order: readonly string[], chosen: readonly Candidate[], seed: string): number[] {
    const [host] = order;
    return [
      chosen.filter((other) => other.zones.some((zone) => zones.includes(zone))).length,
      host !== undefined && order.length === 1 ? this.#load(takingOver(host, name)) : 0,
      this.#load(atRank(order.length, name)),
      hash('sha1', seed + name, 'buffer').readUInt32BE(),
    ];
  }

  #load(role: GatewayRole): number {
    return this.stored(role) + (this.#pending.get(role) ?? 0);
  }

  #count(members: readonly Member[], step: number): void {
    for (const role of rolesOf(members)) this.#pending.set(role, (this.#pending.get(role) ?? 0) + step);
  }
}
