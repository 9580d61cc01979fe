/** Whether a chassis hosts a router's gateway, and if none does, what each lacks. */
import { CloudOptions } from '@deuteron/backends/ovn/translation';
import { readChassis, RouterExtrasRow, storedPortType, storedZoneHints, type Chassis } from '@deuteron/model';
import { redirectPortName, routerName } from '@deuteron/ovn-schema';
import { sql } from '@deuteron/platform/database';
import { fault, ok, type Finding } from '../chain.js';
import { listed } from '../words.js';
import { deadChassis, mappingRemedy } from './chassis.js';
import type { Look } from './common.js';

async function needsOf({ cloud, session }: Look, router_id: string) {
  const [extras, segments] = await Promise.all([
    session.findOne(RouterExtrasRow, { router_id }),
    session.rows<{ physical_network: string }>(sql`
      SELECT MIN(physical_network) AS physical_network FROM routerports JOIN ports ON ports.id = port_id
        JOIN networksegments USING (network_id)
      WHERE router_id = ${router_id} AND ${storedPortType('routerports')} = 'network:router_gateway'
      GROUP BY network_id HAVING COUNT(*) = 1 AND MIN(physical_network) IS NOT NULL`),
  ]);
  const hints = storedZoneHints(extras?.availability_zone_hints);
  return {
    zones: hints.length > 0 ? hints : cloud.config.get(CloudOptions).default_availability_zones,
    physicalNetworks: segments.map(({ physical_network }) => physical_network),
  };
}

/** Narrows the chassis down as the scheduler does, and says at which demand none is left. */
async function unsuitability(look: Look, routerId: string, all: readonly Chassis[]): Promise<Finding | undefined> {
  const { zones, physicalNetworks } = await needsOf(look, routerId);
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

/** The chassis that the router is scheduled to, the first in line first. */
async function scheduledTo({ cloud }: Look, routerId: string, all: readonly Chassis[]): Promise<Chassis[]> {
  const { northbound } = cloud.ovn;
  const [group] = await northbound.where('HA_Chassis_Group', [['name', '==', routerName(routerId)]]);
  const members = await northbound.follow('HA_Chassis', group?.ha_chassis ?? []);
  return members
    .sort((a, b) => b.priority - a.priority)
    .flatMap(({ chassis_name }) => all.filter(({ name }) => name === chassis_name));
}

export async function checkGateway(look: Look, routerId: string, portId: string): Promise<Finding> {
  const { ovn } = look.cloud;
  const all = await readChassis(look.session);
  const unsuitable = await unsuitability(look, routerId, all);
  if (unsuitable) return unsuitable;
  const members = await scheduledTo(look, routerId, all);
  // A router that is pinned to one chassis has no redirect port.
  const binding = (await ovn.binding(redirectPortName(portId))) ?? (await ovn.binding(portId));
  const host = all.find(({ name }) => name === binding?.holder?.name);
  if (host?.alive) {
    const others = members.filter((chassis) => chassis !== host && chassis.alive).map(({ hostname }) => hostname);
    return ok(`hosted on ${host.hostname}, with ${listed(others) || 'no other chassis'} standing by`);
  }
  const [first] = members;
  const due = host ?? first;
  if (!due) {
    const remedy = `Schedule it: openstack network agent add router --l3 AGENT ${routerId}`;
    return fault(
      'no_gateway_chassis',
      'the gateway is scheduled to no chassis, though there is one that suits',
      remedy,
    );
  }
  if (!due.alive) return deadChassis(look, due);
  const tunnels = '\nIt claims a gateway only while BFD finds one of its tunnels up: ovs-appctl bfd/show';
  const remedy = `See that ovn-controller and ovs-vswitchd run on ${due.hostname}.${members.length > 1 ? tunnels : ''}`;
  return fault('gateway_unclaimed', `the gateway is scheduled to ${due.hostname}, which has not claimed it`, remedy);
}
