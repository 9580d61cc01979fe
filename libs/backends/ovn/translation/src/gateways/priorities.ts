/** An administrator's view of the gateway chassis, and changes to them. The scheduler keeps whatever is valid. */
import { Lookup, type Observed } from '@deuteron/backends/ovn/engine';
import type { HostChange, HostRefusal } from '@deuteron/bus';
import { nb } from '@deuteron/ovn-schema';
import type { Operation } from '@deuteron/platform/ovsdb';
import { MAX_MEMBERS, STAND_IN_KEY } from '../chassis/groups.js';
import { EXCLUDED_KEY, gatewayRowsOf, listedChassis, routerChassisGroup } from '../routers/rows.js';
import { hostingOf, hostsOf } from './hosting.js';
import type { Hosting } from './scheduler.js';

/** On a router's group: the chassis that was first when an administrator last set a priority. */
const PINNED_KEY = 'deuteron:pinned_chassis';

/** Whether the router is still on the chassis that an administrator chose for it. */
export function isPinnedByAdministrator(observed: Observed, routerId: string): boolean {
  const pinned = observed.row(routerChassisGroup.group, routerId)?.external_ids[PINNED_KEY];
  return pinned !== undefined && pinned === hostsOf(observed, routerId)[0]?.chassis_name;
}

export function pinning(group: string, chassisName: string | null): Operation {
  return nb.setKeys('HA_Chassis_Group', group, 'external_ids', { [PINNED_KEY]: chassisName });
}

function pinningAfter(group: string, { members }: Hosting, { chassis_name, priority }: HostChange): Operation[] {
  if (typeof priority !== 'number') return [];
  const above = members.find((member) => member.chassis_name !== chassis_name && member.priority > priority);
  return [pinning(group, above?.chassis_name ?? chassis_name)];
}

const membersByChassis = new Lookup('HA_Chassis', ({ chassis_name }) => chassis_name);
const listedByChassis = new Lookup('Gateway_Chassis', ({ chassis_name }) => chassis_name);

export function routersOn(observed: Observed, chassisName: string): string[] {
  const routerIds = new Set([
    ...observed
      .find(membersByChassis, chassisName)
      .flatMap((row) => observed.ownerOf(routerChassisGroup.members, row) ?? []),
    ...observed.find(listedByChassis, chassisName).flatMap((row) => observed.ownerOf(listedChassis, row) ?? []),
  ]);
  return [...routerIds].filter((routerId) => gatewayRowsOf(observed, routerId).length > 0);
}

function exclusion(group: string, excluded: readonly string[]): Operation {
  return nb.setKeys('HA_Chassis_Group', group, 'external_ids', { [EXCLUDED_KEY]: excluded.join(',') || null });
}

function addition(group: string, hosting: Hosting, change: HostChange): Operation[] | HostRefusal {
  const { chassis_name, priority } = change;
  const { members, candidates, excluded } = hosting;
  if (!candidates.some(({ name }) => name === chassis_name)) return 'unsuitable';
  const last = members.findLast(({ isStandIn }) => !isStandIn);
  const chosen = priority ?? (last ? last.priority - 1 : MAX_MEMBERS);
  if (chosen < 0) return 'no_priority_left';
  const member = nb.insert('HA_Chassis', { chassis_name, priority: chosen });
  return [
    member,
    nb.mutate('HA_Chassis_Group', group, [['ha_chassis', 'insert', [member.uuid]]]),
    exclusion(
      group,
      excluded.filter((name) => name !== chassis_name),
    ),
    ...pinningAfter(group, hosting, change),
  ];
}

export function hostChangeOf(observed: Observed, change: HostChange): Operation[] | HostRefusal {
  const { action, router_id, chassis_name, priority } = change;
  if (gatewayRowsOf(observed, router_id).length === 0) return action === 'add' ? 'no_gateway' : 'not_hosted';
  const group = observed.row(routerChassisGroup.group, router_id)?._uuid;
  const members = observed.rows(routerChassisGroup.members, router_id);
  const member = members.find((each) => each.chassis_name === chassis_name);
  const isTaken = members.some((each) => each !== member && each.priority === priority);
  const hosting = hostingOf(observed, router_id);
  if (action === 'add') {
    if (member) return 'hosted';
    if (isTaken) return 'priority_taken';
    // A router has no group only while no chassis suits it.
    return group ? addition(group, hosting, change) : 'unsuitable';
  }
  if (!group || !member) return 'not_hosted';
  if (action === 'update')
    return isTaken
      ? 'priority_taken'
      : [
          nb.update('HA_Chassis', member._uuid, { priority: priority ?? member.priority }),
          nb.setKeys('HA_Chassis', member._uuid, 'external_ids', { [STAND_IN_KEY]: null }),
          ...pinningAfter(group, hosting, change),
        ];
  return [
    nb.mutate('HA_Chassis_Group', group, [['ha_chassis', 'delete', [member._uuid]]]),
    exclusion(group, [...hosting.excluded, chassis_name]),
  ];
}
