/** HA chassis groups: the chassis that may host something, of which OVN uses the live one with the highest priority. */
import { hash } from 'node:crypto';
import { Rows, type Chassis, type Draft, type Holder, type Observed } from '@deuteron/backends/ovn/engine';

export const MAX_MEMBERS = 5;
const HIGHEST_PRIORITY = 32767;

export interface Member {
  readonly chassis_name: string;
  readonly priority: number;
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
    });
  }

  /** The highest priority first. */
  current(observed: Observed, id: string): Member[] {
    return observed.rows(this.members, id).sort((a, b) => b.priority - a.priority);
  }

  memberRows(id: string, members: readonly Member[]): Draft[] {
    return members.map(({ chassis_name, priority }) => this.members.row({ chassis_name, priority }, this.#held.of(id)));
  }
}

/** An object with no zones is hosted only by chassis with none. */
export function inZones(chassis: readonly Chassis[], zones: readonly string[]): Chassis[] {
  return chassis.filter((each) =>
    zones.length > 0 ? each.zones.some((zone) => zones.includes(zone)) : each.zones.length === 0,
  );
}

/**
 * Members that are still candidates keep their order, so nothing that works is moved. Gaps are filled in an order that
 * `seed` shuffles, which spreads groups over the chassis and gives the same answer every time.
 */
export function chooseMembers(
  current: readonly Member[],
  candidates: readonly string[],
  seed: string,
): readonly Member[] {
  const kept = current.map(({ chassis_name }) => chassis_name).filter((name) => candidates.includes(name));
  const rank = (name: string) => hash('sha1', seed + name);
  const fresh = candidates.filter((name) => !kept.includes(name)).sort((a, b) => (rank(a) < rank(b) ? -1 : 1));
  const chosen = [...new Set([...kept, ...fresh])].slice(0, MAX_MEMBERS);
  const unchanged =
    chosen.length === current.length && chosen.every((name, index) => name === current[index]?.chassis_name);
  return unchanged
    ? current
    : chosen.map((chassis_name, index) => ({ chassis_name, priority: HIGHEST_PRIORITY - index }));
}
