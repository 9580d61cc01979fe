/** Where routers' gateways are hosted, and where they could be, as OVN shows it. */
import { Lookup, watch, type Chassis, type NbRow, type Observed, type Watch } from '@deuteron/backends/ovn/engine';
import { ExternalId } from '@deuteron/ovn-schema';
import { namesOf, type Member } from '../chassis/groups.js';
import {
  EXCLUDED_KEY,
  gatewayRowsOf,
  isGatewayRow,
  logicalRouter,
  networkIdIn,
  routerChassisGroup,
  routerIdIn,
} from '../routers/rows.js';
import { awaitsGroup, chassisListsOf, membersIn, staysApart } from './chassis-lists.js';
import { isSettled, soleHostOf, type Hosting } from './scheduler.js';

/** What a router asks of a chassis: one of the zones, if there are any, and all of the physical networks. */
export interface Needs {
  readonly zones: readonly string[];
  readonly physicalNetworks: readonly string[];
}

const gatewaysAmong = new WeakMap<readonly Chassis[], Chassis[]>();

function candidatesFor({ zones, physicalNetworks }: Needs, all: readonly Chassis[]): Chassis[] {
  const gateways = gatewaysAmong.get(all) ?? all.filter(({ isGateway }) => isGateway);
  gatewaysAmong.set(all, gateways);
  return gateways.filter(
    (chassis) =>
      (zones.length === 0 || zones.some((zone) => chassis.zones.includes(zone))) &&
      physicalNetworks.every((name) => chassis.physicalNetworks.includes(name)),
  );
}

const listIn = (text: string | undefined) => (text ? text.split(',') : []);
const switchesByName = new Lookup('Logical_Switch', ({ name }) => name);

function observedNeeds(observed: Observed, routerId: string): Needs {
  const switches = gatewayRowsOf(observed, routerId).flatMap(({ external_ids }) =>
    observed.find(switchesByName, external_ids[ExternalId.networkName] ?? ''),
  );
  return {
    zones: listIn(observed.row(logicalRouter, routerId)?.external_ids[ExternalId.availabilityZoneHints]),
    // A network of several segments has no type.
    physicalNetworks: switches.flatMap(({ external_ids }) =>
      external_ids[ExternalId.networkType] ? (external_ids[ExternalId.physicalNetwork] ?? []) : [],
    ),
  };
}

/** The highest priority first. A group whose router has no gateway is idle, and hosts nothing. */
export function hostsOf(observed: Observed, routerId: string): Member[] {
  if (gatewayRowsOf(observed, routerId).length === 0) return [];
  const [list] = awaitsGroup(observed, routerId) ? chassisListsOf(observed, routerId) : [];
  return list ? membersIn(list) : routerChassisGroup.current(observed, routerId);
}

export function hostingOf(observed: Observed, routerId: string, needs = observedNeeds(observed, routerId)): Hosting {
  const members = hostsOf(observed, routerId);
  const excluded = listIn(observed.row(routerChassisGroup.group, routerId)?.external_ids[EXCLUDED_KEY]);
  const listed = chassisListsOf(observed, routerId).flatMap(membersIn);
  const away = [...namesOf([...members, ...listed]), ...excluded].filter((name) => observed.awaitsChassis(name));
  return { members, candidates: candidatesFor(needs, observed.chassis), excluded, away };
}

/** The one chassis of a router whose external network is tunnelled. */
export function pinOf(observed: Observed, routerId: string): string | undefined {
  return observed.row(logicalRouter, routerId)?.options.chassis;
}

export function needsScheduling(observed: Observed, routerId: string): boolean {
  if (gatewayRowsOf(observed, routerId).length === 0) return false;
  const hosting = hostingOf(observed, routerId);
  const pin = pinOf(observed, routerId);
  // Until the router has been translated once, its lists are no reason to write it.
  const lists = awaitsGroup(observed, routerId) ? [] : chassisListsOf(observed, routerId);
  if (lists.some((list) => !staysApart(list, hosting))) return true;
  return !isSettled(hosting) || (pin !== undefined && pin !== soleHostOf(hosting));
}

const gatewayRows = new Lookup('Logical_Router_Port', (row) => (isGatewayRow(row) ? 'all' : undefined));

export function gatewayRouterIds(observed: Observed): string[] {
  return [...new Set(observed.find(gatewayRows, 'all').flatMap((row) => routerIdIn(row) ?? []))];
}

/** Follows whatever may change `hostsOf` a router, or `pinOf` it. */
export function hostingWatches(idsFor: (routerId: string, observed: Observed) => Iterable<string>): Watch[] {
  const following = <N extends 'Logical_Router_Port' | 'HA_Chassis_Group' | 'HA_Chassis'>(
    table: N,
    routerOf: (row: NbRow<N>, observed: Observed) => string | undefined,
  ) =>
    watch(table, ({ old, row }, observed) => {
      const routerIds = new Set([old, row].flatMap((version) => (version && routerOf(version, observed)) ?? []));
      return routerIds.values().flatMap((id) => Iterator.from(idsFor(id, observed)));
    });
  return [
    following('Logical_Router_Port', (row) => (isGatewayRow(row) ? routerIdIn(row) : undefined)),
    following('HA_Chassis_Group', (row, observed) => observed.ownerOf(routerChassisGroup.group, row)),
    following('HA_Chassis', (row, observed) => observed.ownerOf(routerChassisGroup.members, row)),
    watch('Logical_Router', ({ old, row }, observed) => {
      const id = row && row.options.chassis !== old?.options.chassis ? observed.ownerOf(logicalRouter, row) : undefined;
      return id === undefined ? [] : idsFor(id, observed);
    }),
  ];
}

const interfacesByNetwork = new Lookup('Logical_Router_Port', (row) =>
  isGatewayRow(row) ? undefined : networkIdIn(row),
);

/** The hosted router that a network leaves through. Of several, `preferred` stays. */
export function hostedRouterOf(observed: Observed, networkId: string, preferred?: string): string | undefined {
  const hosted = observed
    .find(interfacesByNetwork, networkId)
    .flatMap((row) => routerIdIn(row) ?? [])
    .filter((id) => hostsOf(observed, id).length > 0);
  return hosted.find((id) => id === preferred) ?? hosted.sort()[0];
}
