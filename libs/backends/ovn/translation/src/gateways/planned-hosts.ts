import type { Draft, Observed } from '@deuteron/backends/ovn/engine';
import type { Member } from '../chassis/groups.js';
import { gatewayRowsOf, logicalRouter } from '../routers/rows.js';

function firstOf(members: readonly Member[]): string[] {
  const [first] = members.toSorted((a, b) => b.priority - a.priority);
  return first ? [first.chassis_name] : [];
}

function presentHosts(observed: Observed, routerId: string): string[] {
  const pinnedTo = observed.row(logicalRouter, routerId)?.options.chassis;
  if (pinnedTo) return [pinnedTo];
  return gatewayRowsOf(observed, routerId).flatMap(({ ha_chassis_group, gateway_chassis }) => {
    const group = ha_chassis_group === null ? undefined : observed.table('HA_Chassis_Group').get(ha_chassis_group);
    return firstOf(
      group
        ? observed.table('HA_Chassis').getAll(group.ha_chassis)
        : observed.table('Gateway_Chassis').getAll(gateway_chassis),
    );
  });
}

function plannedHosts(drafts: readonly Draft[]): string[] {
  const of = (table: string) => drafts.filter(({ rows }) => rows.table === table);
  const members = (some: readonly Draft[]) => some.map(({ values }) => values as unknown as Member);
  const pinnedTo = (of('Logical_Router')[0]?.values.options as { chassis?: string } | undefined)?.chassis;
  if (pinnedTo) return [pinnedTo];
  // A port's own list names its rows after the port and the chassis.
  const lists = Map.groupBy(of('Gateway_Chassis'), ({ values }) => String(values.name).split('_')[0]);
  return [of('HA_Chassis'), ...lists.values()].flatMap((list) => firstOf(members(list)));
}

/** The chassis that a router's gateways would leave and go to, if writing its `drafts` would move or first host any. */
export function plannedMoveOf(observed: Observed, routerId: string, drafts: readonly Draft[]) {
  const [from, to] = [[...new Set(presentHosts(observed, routerId))], [...new Set(plannedHosts(drafts))]];
  const stays = from.length === 0 ? to.length === 0 : from.every((host) => to.includes(host));
  return stays ? undefined : { from, to };
}
