/** Reads the `Gateway_Chassis` rows of a cloud that Neutron built before 2026.2. */
import type { NbRow, Observed } from '@deuteron/backends/ovn/engine';
import type { Member } from '../chassis/groups.js';
import { gatewayRowsOf } from '../routers/rows.js';
import type { Hosting } from './scheduler.js';

/** What Neutron listed when no chassis suited. */
const NO_CHASSIS = 'neutron-ovn-invalid-chassis';

export interface ChassisList {
  readonly portName: string;
  /** The highest priority first. */
  readonly rows: readonly NbRow<'Gateway_Chassis'>[];
}

/** The lists that are in effect: OVN ignores that of a port with a group. */
export function chassisListsOf(observed: Observed, routerId: string): ChassisList[] {
  return gatewayRowsOf(observed, routerId)
    .filter(({ ha_chassis_group }) => ha_chassis_group === null)
    .map(({ name, gateway_chassis }) => ({
      portName: name,
      rows: observed
        .table('Gateway_Chassis')
        .getAll([...gateway_chassis])
        .filter(({ chassis_name }) => chassis_name !== NO_CHASSIS)
        .sort((a, b) => b.priority - a.priority),
    }))
    .filter(({ rows }) => rows.length > 0)
    .sort((a, b) => (a.portName < b.portName ? -1 : 1));
}

/** Whether the router still has its lists, and no group in their place. */
export function awaitsGroup(observed: Observed, routerId: string): boolean {
  const isInGroup = gatewayRowsOf(observed, routerId).some(({ ha_chassis_group }) => ha_chassis_group !== null);
  return !isInGroup && chassisListsOf(observed, routerId).length > 0;
}

export function membersIn({ rows }: ChassisList): Member[] {
  return rows.map(({ chassis_name, priority }) => ({ chassis_name, priority }));
}

/**
 * Neutron put the gateways of one router on different chassis. Joining the router's group would move all but one, so each
 * of those keeps its list for as long as its first chassis may host it. `members` are those of the group.
 */
export function staysApart({ rows: [first] }: ChassisList, { members, candidates, away, excluded }: Hosting): boolean {
  const host = first?.chassis_name ?? '';
  const mayHost = candidates.length === 0 || candidates.some(({ name }) => name === host) || away.includes(host);
  return host !== members[0]?.chassis_name && mayHost && !excluded.includes(host);
}
