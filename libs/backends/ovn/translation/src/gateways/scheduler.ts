/** Chooses the chassis that may host a router's gateways, and their order. It knows nothing of Northbound. */
import { hash } from 'node:crypto';
import { MAX_MEMBERS, namesOf, ranked, withStandIn, type Member } from '../chassis/groups.js';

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
  /** The members and excluded chassis that are missing from Southbound and expected back. They keep their places. */
  readonly away: readonly string[];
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

/** The members that can host the router now. */
export function validMembers({ members, candidates }: Hosting): Member[] {
  return members.filter(({ chassis_name }) => candidates.some(({ name }) => name === chassis_name));
}

interface Places {
  readonly kept: readonly Member[];
  readonly free: readonly Candidate[];
  readonly gaps: number;
  /** Whether the group is full of chassis that are away, while another could host the router. */
  readonly needsStandIn: boolean;
}

function placesIn({ members, candidates, excluded, away }: Hosting): Places {
  const isCandidate = (name: string) => candidates.some((candidate) => candidate.name === name);
  const holdsPlace = (name: string) => isCandidate(name) || away.includes(name);
  const kept = members.filter(({ chassis_name, isStandIn }) => !isStandIn && holdsPlace(chassis_name));
  const names = namesOf(kept);
  const free = candidates.filter(({ name }) => !names.includes(name) && !excluded.includes(name));
  const leftEmpty = new Set(excluded.filter((name) => !names.includes(name) && holdsPlace(name)));
  const places = Math.max(1, MAX_MEMBERS - leftEmpty.size);
  const gaps = Math.max(0, Math.min(places - kept.length, free.length));
  return { kept, free, gaps, needsStandIn: gaps === 0 && free.length > 0 && !names.some(isCandidate) };
}

function standInAmong(free: readonly Candidate[], { members }: Hosting): string | undefined {
  return members.find(({ chassis_name, isStandIn }) => isStandIn && free.some(({ name }) => name === chassis_name))
    ?.chassis_name;
}

/** With no candidate at all the members stay, so that their order is still there when they return. */
export function isSettled(hosting: Hosting): boolean {
  if (hosting.candidates.length === 0) return true;
  const { kept, free, gaps, needsStandIn } = placesIn(hosting);
  if (gaps > 0 || (needsStandIn && standInAmong(free, hosting) === undefined)) return false;
  return hosting.members.length === kept.length + Number(needsStandIn);
}

/** The chassis for a router that has only one: the first member that is there. */
export function soleHostOf(hosting: Hosting): string | undefined {
  return (validMembers(hosting)[0] ?? hosting.members[0])?.chassis_name;
}

/** Priorities stay as they are if there is room below them. Otherwise they count down to 1. */
function withPriorities(kept: readonly Member[], names: readonly string[]): Member[] {
  const lowest = kept.at(-1)?.priority ?? 0;
  const added = names.slice(kept.length);
  if (added.length > 0 && lowest <= added.length) return ranked(names);
  return [...kept, ...added.map((chassis_name, index) => ({ chassis_name, priority: lowest - 1 - index }))];
}

function compareCosts(a: readonly number[], b: readonly number[]): number {
  return a.map((cost, index) => cost - (b[index] ?? 0)).find((difference) => difference !== 0) ?? 0;
}

/** Serves one batch: it adds its own choices to the load that `stored` reports. */
export class Scheduler {
  readonly #pending = new Map<GatewayRole, number>();

  constructor(private readonly stored: (role: GatewayRole) => number) {}

  /** Members that are valid or away keep their order, and only the gaps below them are filled. `seed` settles ties. */
  schedule(hosting: Hosting, seed: string): readonly Member[] {
    if (isSettled(hosting)) return hosting.members;
    const { kept, free, gaps, needsStandIn } = placesIn(hosting);
    const names = namesOf(kept);
    // A stand-in gets the first place that opens, because it already carries the traffic.
    const standIn = standInAmong(free, hosting);
    const first = standIn === undefined ? names : [...names, standIn];
    const order = this.#extend(first, names.length + gaps + Number(needsStandIn), free, hosting, seed);
    const last = order.at(-1);
    const members = needsStandIn && last !== undefined ? withStandIn(kept, last) : withPriorities(kept, order);
    return this.#counted(hosting.members, members);
  }

  /**
   * Makes a candidate the host. If it was no member, the last one leaves. The others are ordered anew below it, so that a
   * failure of the new host does not send all of its routers back to the old one.
   */
  move(hosting: Hosting, host: string, seed: string): readonly Member[] {
    const before = namesOf(hosting.members);
    const staying = before.includes(host) ? before : before.slice(0, -1);
    const standbys = hosting.candidates.filter(({ name }) => staying.includes(name));
    const order = this.#extend([host], before.length, standbys, hosting, seed);
    const priorities = [...new Set(hosting.members.map(({ priority }) => priority))];
    const members =
      priorities.length < order.length
        ? ranked(order)
        : order.map((chassis_name, rank) => ({ chassis_name, priority: priorities[rank] ?? 0 }));
    return this.#counted(hosting.members, members);
  }

  /** Brings an order to the given length, with the best of the `free` chassis for each further place. */
  #extend(
    first: readonly string[],
    length: number,
    free: readonly Candidate[],
    { candidates }: Hosting,
    seed: string,
  ): string[] {
    const names = first.slice(0, length);
    for (let rank = names.length; rank < length; rank++) {
      const chosen = candidates.filter(({ name }) => names.includes(name));
      const [best] = free
        .filter((candidate) => !chosen.includes(candidate))
        .map((candidate) => ({ name: candidate.name, costs: this.#costs(candidate, names, chosen, seed) }))
        .sort((a, b) => compareCosts(a.costs, b.costs));
      if (best) names.push(best.name);
    }
    return names;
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

  #counted(before: readonly Member[], after: readonly Member[]): readonly Member[] {
    this.#count(before, -1);
    this.#count(after, 1);
    return after;
  }

  #count(members: readonly Member[], step: number): void {
    for (const role of rolesOf(members)) this.#pending.set(role, (this.#pending.get(role) ?? 0) + step);
  }
}
