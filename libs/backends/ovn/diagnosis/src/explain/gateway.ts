/** Whether a chassis hosts a router's gateway, and if none does, what each lacks. */
import { CloudOptions } from '@deuteron/backends/ovn/translation';
import { fault, listed, ok, type Finding } from '@deuteron/core/diagnosis';
import {
  DeviceOwner,
  readChassis,
  RouterExtrasRow,
  selectFrom,
  storedPortType,
  storedZoneHints,
  type Chassis,
} from '@deuteron/model';
import { redirectPortName, routerName, routerPortName } from '@deuteron/ovn-schema';
import { sql } from '@deuteron/platform/database';
import { allNamed } from '@deuteron/platform/runtime';
import { deadChassis, mappingRemedy } from './chassis.js';
import type { Context } from './common.js';

async function requirementsOf({ cloud, session }: Context, router_id: string) {
  const { extras, segments } = await allNamed({
    extras: session.findOne(RouterExtrasRow, { router_id }),
    segments: session.rows(
      selectFrom('routerports')
        .innerJoin('ports', 'ports.id', 'routerports.port_id')
        .innerJoin('networksegments', 'networksegments.network_id', 'ports.network_id')
        .select((eb) => eb.fn.min('physical_network').as('physical_network'))
        .where('router_id', '=', router_id)
        .where(storedPortType('routerports'), '=', DeviceOwner.routerGateway)
        .groupBy('ports.network_id')
        .having(sql`COUNT(*)`, '=', 1),
    ),
  });
  const hints = storedZoneHints(extras?.availability_zone_hints);
  return {
    zones: hints.length > 0 ? hints : cloud.config.get(CloudOptions).default_availability_zones,
    physicalNetworks: segments.flatMap(({ physical_network }) => physical_network ?? []),
  };
}

/** Narrows the chassis down as the scheduler does, and says which requirement leaves none. */
async function whyNoChassisFits(
  context: Context,
  routerId: string,
  all: readonly Chassis[],
): Promise<Finding | undefined> {
  const { zones, physicalNetworks } = await requirementsOf(context, routerId);
  const none = (detail: string, remedy: string) =>
    fault('no_gateway_chassis', `no chassis can host the gateway: ${detail}`, remedy);
  let candidates = all.filter(({ is_gateway }) => is_gateway);
  if (candidates.length === 0)
    return none(
      'none is marked as a gateway',
      'On a network node, add enable-chassis-as-gw to external_ids:ovn-cms-options.',
    );
  candidates = candidates.filter((chassis) => zones.length === 0 || zones.some((zone) => chassis.zones.includes(zone)));
  for (const name of physicalNetworks) {
    const [example] = candidates;
    candidates = candidates.filter((chassis) => chassis.physical_networks.includes(name));
    const where = zones.length > 0 ? ` in zone ${listed(zones, 'or')}` : '';
    if (example && candidates.length === 0)
      return none(`no gateway chassis${where} maps the physical network ${name}`, mappingRemedy(example, name));
  }
  if (candidates.length > 0) return undefined;
  const remedy = 'On a gateway chassis, add the zone to availability-zones in external_ids:ovn-cms-options.';
  return none(`no gateway chassis is in zone ${listed(zones, 'or')}`, remedy);
}

/** The chassis that the router is scheduled to, highest priority first. */
async function scheduledTo(
  { cloud }: Context,
  routerId: string,
  portId: string,
  all: readonly Chassis[],
): Promise<Chassis[]> {
  const { northbound } = cloud.ovn;
  const [group] = await northbound.where('HA_Chassis_Group', [['name', '==', routerName(routerId)]]);
  const [port] = await northbound.where('Logical_Router_Port', [['name', '==', routerPortName(portId)]]);
  // Before 2026.2, Neutron gave each port its own list.
  const own = await northbound.follow('Gateway_Chassis', port && !port.ha_chassis_group ? port.gateway_chassis : []);
  const members = own.length > 0 ? own : await northbound.follow('HA_Chassis', group?.ha_chassis ?? []);
  return members
    .sort((a, b) => b.priority - a.priority)
    .flatMap(({ chassis_name }) => all.filter(({ name }) => name === chassis_name));
}

export async function checkGateway(context: Context, routerId: string, portId: string): Promise<Finding> {
  const { ovn } = context.cloud;
  const all = await readChassis(context.session);
  const unsuitable = await whyNoChassisFits(context, routerId, all);
  if (unsuitable) return unsuitable;
  const members = await scheduledTo(context, routerId, portId, all);
  // A router that is pinned to one chassis has no redirect port.
  const binding = (await ovn.binding(redirectPortName(portId))) ?? (await ovn.binding(portId));
  const host = all.find(({ name }) => name === binding?.holder?.name);
  if (host?.alive) {
    const others = members.filter((chassis) => chassis !== host && chassis.alive).map(({ hostname }) => hostname);
    return ok(`hosted on ${host.hostname}, with ${listed(others) || 'no other chassis'} standing by`);
  }
  const [first] = members;
  const expected = host ?? first;
  if (!expected) {
    const remedy = `Schedule it: openstack network agent add router --l3 AGENT ${routerId}`;
    return fault(
      'no_gateway_chassis',
      'the gateway is scheduled to no chassis, though there is one that suits',
      remedy,
    );
  }
  if (!expected.alive) return deadChassis(context, expected);
  const tunnels = '\nIt claims a gateway only while BFD finds one of its tunnels up: ovs-appctl bfd/show';
  const remedy = `See that ovn-controller and ovs-vswitchd run on ${expected.hostname}.${members.length > 1 ? tunnels : ''}`;
  return fault(
    'gateway_unclaimed',
    `the gateway is scheduled to ${expected.hostname}, which has not claimed it`,
    remedy,
  );
}
