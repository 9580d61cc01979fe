import type { Context, Draft, Ref } from '@deuteron/backends/ovn/engine';
import { ExternalId, routerName } from '@deuteron/ovn-schema';
import type { Member } from '../chassis/groups.js';
import { zonesOf } from '../common.js';
import type { RouterState } from '../routers/load.js';
import { gatewayRowsOf, routerChassisGroup } from '../routers/rows.js';
import { hostingOf } from './hosting.js';
import { soleHostOf, type Scheduler } from './scheduler.js';

export interface GatewayScheduling {
  readonly rows: readonly Draft[];
  /** For the gateway ports to refer to. */
  readonly group?: Ref;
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
  return physicalNetworks.length > 0
    ? { rows, group: routerChassisGroup.group.ref(id) }
    : { rows, pinnedTo: soleHostOf({ ...hosting, members }) };
}
