/** HA chassis groups: the chassis that may host something, of which OVN uses the live one with the highest priority. */
import { hash } from 'node:crypto';
import { Rows, type Chassis, type Draft, type Holder, type Observed } from '@deuteron/backends/ovn/engine';

export const MAX_MEMBERS = 5;
const HIGHEST_PRIORITY = 32767;
export const STAND_IN_KEY = 'deuteron:stand_in';

export interface Member {
  readonly chassis_name: string;
  readonly priority: number;
  /** It is in the group only until one of the others, which are all away, is back. */
  readonly isStandIn?: boolean;
}

export const namesOf = (members: readonly Member[]) => members.map(({ chassis_name }) => chassis_name);

/** Priorities that count down to 1. */
export function ranked(names: readonly string[]): Member[] {
  return names.map((chassis_name, rank) => ({ chassis_name, priority: names.length - rank }));
}

/** Adds a stand-in below the members, so that OVN prefers any of them as soon as it returns. */
export function withStandIn(members: readonly Member[], chassis_name: string): Member[] {
  const above = members.at(-1)?.priority === 0 ? ranked(namesOf(members)) : members;
  return [...above, { chassis_name, priority: 0, isStandIn: true }];
}

/** One type of group with its members, for a kind that has at most one such group. */
export class ChassisGroup {
  readonly #held: Holder;
  readonly members: Rows<'HA_Chassis'>;

  constructor(readonly group: Rows<'HA_Chassis_Group'>) {
    this.#held = group.holder('ha_chassis');
    this.members = new Rows('HA_Chassis', {
      nested: () => true,
      heldBy: [this.#held],
      identifiedBy: ['chassis_name'],
      columns: ['priority'],
      mapKeys: { external_ids: [STAND_IN_KEY] },
    });
  }

  /** The highest priority first. */
  current(observed: Observed, id: string): Member[] {
    return observed
      .rows(this.members, id)
      .map(({ chassis_name, priority, external_ids }) => ({
        chassis_name,
        priority,
        isStandIn: STAND_IN_KEY in external_ids,
      }))
      .sort((a, b) => b.priority - a.priority);
  }

  memberRows(id: string, members: readonly Member[]): Draft[] {
    return members.map(({ chassis_name, priority, isStandIn }) => {
      const external_ids = { [STAND_IN_KEY]: isStandIn ? 'true' : undefined };
      return this.members.row({ chassis_name, priority, external_ids }, this.#held.of(id));
    });
  }

  /** The members that are missing from Southbound and expected back. */
  away(observed: Observed, id: string): string[] {
    return namesOf(this.current(observed, id)).filter((name) => observed.awaitsChassis(name));
  }

  choose(observed: Observed, id: string, candidates: readonly string[]): readonly Member[] {
    return chooseMembers(this.current(observed, id), candidates, id, this.away(observed, id));
  }
}

/** An object with no zones is hosted only by chassis with none. */
export function inZones(chassis: readonly Chassis[], zones: readonly string[]): Chassis[] {
  return chassis.filter((each) =>
    zones.length > 0 ? each.zones.some((zone) => zones.includes(zone)) : each.zones.length === 0,
  );
}

/**
 * Members that are still candidates, or only `away`, keep their order, so nothing that works is moved. Gaps are filled in
 * an order that `seed` shuffles, which spreads groups over the chassis and gives the same answer every time.
 */
export function chooseMembers(
  current: readonly Member[],
  candidates: readonly string[],
  seed: string,
  away: readonly string[] = [],
): readonly Member[] {
  const own = current.filter(({ isStandIn }) => !isStandIn);
  const kept = namesOf(own).filter((name) => candidates.includes(name) || away.includes(name));
  const rank = (name: string) => hash('sha1', seed + name);
  // A stand-in comes first, because it already carries the traffic.
  const fresh = [
    ...namesOf(current).filter((name) => candidates.includes(name)),
    ...candidates.toSorted((a, b) => (rank(a) < rank(b) ? -1 : 1)),
  ].filter((name) => !kept.includes(name));
  const chosen = [...new Set([...kept, ...fresh])].slice(0, MAX_MEMBERS);
  const unchanged = chosen.length === own.length && chosen.every((name, index) => name === own[index]?.chassis_name);
  const members = unchanged
    ? own
    : chosen.map((chassis_name, index) => ({ chassis_name, priority: HIGHEST_PRIORITY - index }));
  const [standIn] = chosen.some((name) => candidates.includes(name)) ? [] : fresh;
  return standIn === undefined ? members : withStandIn(members, standIn);
}
