import type { Context, Draft, Ref } from '@deuteron/backends/ovn/engine';
import { ExternalId, routerName, routerPortName } from '@deuteron/ovn-schema';
import type { Member } from '../chassis/groups.js';
import { zonesOf } from '../common.js';
import type { RouterState } from '../routers/load.js';
import { gatewayRowsOf, listedChassis, portChassisList, routerChassisGroup } from '../routers/rows.js';
import { chassisListsOf, staysApart, type ChassisList } from './chassis-lists.js';
import { hostingOf } from './hosting.js';
import { soleHostOf, type Scheduler } from './scheduler.js';

export interface GatewayScheduling {
  readonly rows: readonly Draft[];
  /** For the gateway ports to refer to. */
  readonly group?: Ref;
  /** The names of the gateway ports that keep their own lists of chassis, and so do not join the group. */
  readonly apart?: readonly string[];
  /** No chassis has a bridge to a tunnelled external network, so there the whole router lives on one chassis. */
  readonly pinnedTo?: string;
}

function groupRows(id: string, zones: readonly string[], members: readonly Member[]): Draft[] {
  const external_ids = { [ExternalId.availabilityZoneHints]: zones.join(','), [ExternalId.routerId]: id };
  return [
    routerChassisGroup.group.row({ name: routerName(id), external_ids }),
    ...routerChassisGroup.memberRows(id, members),
  ];
}

function listRows(routerId: string, { portName, rows }: ChassisList): Draft[] {
  return rows.map(({ name, chassis_name, priority }) =>
    listedChassis.row({ name, chassis_name, priority }, portChassisList.of(routerId, portName)),
  );
}

export function schedulingOf(router: RouterState, scheduler: Scheduler, context: Context): GatewayScheduling {
  const { id, gateways } = router;
  const { observed } = context;
  const zones = zonesOf(router.availability_zone_hints, context);
  const hasGroup = observed.row(routerChassisGroup.group, id) !== undefined;
  if (gateways.length === 0) {
    // The group is deleted with the last gateway. One that Neutron has left behind is harmless, so it is kept.
    const isLeftOver = hasGroup && gatewayRowsOf(observed, id).length === 0;
    return { rows: isLeftOver ? groupRows(id, zones, routerChassisGroup.current(observed, id)) : [] };
  }
  const physicalNetworks = gateways.flatMap(({ physical_network }) => physical_network ?? []);
  const hosting = hostingOf(observed, id, { zones, physicalNetworks });
  const members = scheduler.schedule(hosting, id);
  if (members.length === 0 && !hasGroup) return { rows: [] };
  const rows = groupRows(id, zones, members);
  const scheduled = { ...hosting, members };
  if (physicalNetworks.length === 0) return { rows, pinnedTo: soleHostOf(scheduled) };
  const lists = chassisListsOf(observed, id).filter(
    (list) => gateways.some((port) => routerPortName(port.id) === list.portName) && staysApart(list, scheduled),
  );
  return {
    rows: [...rows, ...lists.flatMap((list) => listRows(id, list))],
    group: routerChassisGroup.group.ref(id),
    apart: lists.map(({ portName }) => portName),
  };
}
