/**
 * An external port (SR-IOV or bare metal) has no ovn-controller beside it, so some other chassis answers its DHCP and
 * metadata requests: a gateway chosen for the whole network or, where chassis are set aside for it, one chosen for the port.
 */
import {
  defineExtension,
  Kind,
  Lookup,
  Rows,
  watch,
  type Context,
  type Draft,
  type Observed,
  type Ref,
  type Watch,
} from '@deuteron/backends/ovn/engine';
import { ExternalId, externalPortGroupName, idInName, switchName } from '@deuteron/ovn-schema';
import { zonesOf } from '../common.js';
import { hostedRouterOf, hostingWatches, hostsOf } from '../gateways/hosting.js';
import { loadNetworks, type NetworkState } from '../networks/load.js';
import type { PortState } from '../ports/load.js';
import { attachedNetworkIds, isGatewayRow, networkIdIn } from '../routers/rows.js';
import { ChassisGroup, inZones } from './groups.js';

const OWNED_KEYS = { external_ids: [ExternalId.availabilityZoneHints, ExternalId.networkId] };

const externalIdsOf = (networkId: string, zones: readonly string[]) => ({
  [ExternalId.availabilityZoneHints]: zones.join(','),
  [ExternalId.networkId]: networkId,
});

export const networkChassisGroup = new ChassisGroup(
  new Rows('HA_Chassis_Group', {
    owner: ({ name, external_ids }) =>
      idInName(name) === external_ids[ExternalId.networkId] ? idInName(name) : undefined,
    names: (id) => [switchName(id)],
    columns: ['name'],
    mapKeys: { external_ids: [...OWNED_KEYS.external_ids, ExternalId.routerId] },
  }),
);

const externalPortsByNetwork = new Lookup('Logical_Switch_Port', (row) =>
  row.type === 'external' ? networkIdIn(row) : undefined,
);

/** Behind a router, external ports are served where its gateway is, or their traffic could not reach it. */
function followedRouter(networkId: string, { observed }: Context): string | undefined {
  const followed = observed.row(networkChassisGroup.group, networkId)?.external_ids[ExternalId.routerId];
  return hostedRouterOf(observed, networkId, followed);
}

/** Follows `followedRouter` and its hosts. */
function routerWatches(idsFor: (networkId: string, observed: Observed) => string[]): Watch[] {
  return [
    ...hostingWatches((id, observed) => attachedNetworkIds(observed, id).flatMap((each) => idsFor(each, observed))),
    watch('Logical_Router_Port', ({ old, row }, observed) => {
      const joinedOrLeft = old && row ? undefined : (old ?? row);
      return joinedOrLeft && !isGatewayRow(joinedOrLeft) ? idsFor(networkIdIn(joinedOrLeft) ?? '', observed) : [];
    }),
  ];
}

function ownMembersOf({ id, segments }: NetworkState, zones: readonly string[], { observed }: Context) {
  const physicalNetwork = segments[0]?.physical_network;
  const gateways = observed.chassis.filter(({ isGateway }) => isGateway);
  const candidates = inZones(gateways, zones).flatMap(({ name, physicalNetworks }) =>
    !physicalNetwork || physicalNetworks.includes(physicalNetwork) ? [name] : [],
  );
  return networkChassisGroup.choose(observed, id, candidates);
}

/** Neutron gives every routed network a group. Until a port uses it, its members do not matter. */
function isIdle(networkId: string, { observed }: Context): boolean {
  const exists = observed.row(networkChassisGroup.group, networkId) !== undefined;
  return exists && observed.find(externalPortsByNetwork, networkId).length === 0;
}

function membersOf(network: NetworkState, zones: readonly string[], routerId: string | undefined, context: Context) {
  if (isIdle(network.id, context)) return networkChassisGroup.current(context.observed, network.id);
  return routerId ? hostsOf(context.observed, routerId) : ownMembersOf(network, zones, context);
}

function networkGroupOf(network: NetworkState, context: Context): Draft[] {
  const { id } = network;
  const zones = zonesOf(network.availability_zone_hints, context);
  const routerId = followedRouter(id, context);
  const members = membersOf(network, zones, routerId, context);
  const external_ids = { ...externalIdsOf(id, zones), [ExternalId.routerId]: routerId };
  return [
    networkChassisGroup.group.row({ name: switchName(id), external_ids }),
    ...networkChassisGroup.memberRows(id, members),
  ];
}

const withGroup = (id: string, observed: Observed) => (observed.row(networkChassisGroup.group, id) ? [id] : []);

/** Keyed by network. It has no source: the group is created for its first port, and deleted with the network. */
export const externalPorts = new Kind<NetworkState>({
  name: 'external_ports',
  owns: [networkChassisGroup.group, networkChassisGroup.members],
  watches: [
    ...routerWatches(withGroup),
    watch('Logical_Switch_Port', ({ old, row }, observed) =>
      row?.type === 'external' && old?.type !== 'external' ? withGroup(networkIdIn(row) ?? '', observed) : [],
    ),
  ],
  readsChassis: (observed) => observed.owners(networkChassisGroup.group),
  load: loadNetworks,
  desired: networkGroupOf,
});

const PORT_GROUP_PREFIX = externalPortGroupName('');

export const portChassisGroup = new ChassisGroup(
  new Rows('HA_Chassis_Group', {
    owner: ({ name }) => (name.startsWith(PORT_GROUP_PREFIX) ? name.slice(PORT_GROUP_PREFIX.length) : undefined),
    columns: ['name'],
    mapKeys: OWNED_KEYS,
  }),
);

interface ExternalPort {
  readonly id: string;
  readonly network_id: string;
  readonly host: string;
  readonly availability_zone_hints: string | null;
}

/** The group for an external port to refer to, and the rows of that group if it is the port's own. */
export function hostingOf(port: ExternalPort, context: Context): { group: Ref; rows: Draft[] } {
  const { id, network_id } = port;
  const { observed } = context;
  const hosts = observed.chassis.filter(({ hostsExternalPorts }) => hostsExternalPorts);
  const ofNetwork = networkChassisGroup.group.ref(network_id);
  const hasOwnHosts = hosts.length > 0 || portChassisGroup.away(observed, id).length > 0;
  if (!hasOwnHosts || followedRouter(network_id, context)) return { group: ofNetwork, rows: [] };
  const zones = zonesOf(port.availability_zone_hints, context);
  // A NIC does not loop a virtual function's traffic back to its own host.
  const candidates = inZones(hosts, zones).flatMap(({ name, hostname }) =>
    port.host !== '' && hostname === port.host ? [] : [name],
  );
  return {
    // While all such chassis are away the gateways serve the port, and its own group waits for them.
    group: hosts.length > 0 ? portChassisGroup.group.ref(id) : ofNetwork,
    rows: [
      portChassisGroup.group.row({ name: externalPortGroupName(id), external_ids: externalIdsOf(network_id, zones) }),
      ...portChassisGroup.memberRows(id, portChassisGroup.choose(observed, id, candidates)),
    ],
  };
}

export const portBehindRouter = defineExtension<PortState>({
  owns: [],
  watches: routerWatches((id, observed) => observed.find(externalPortsByNetwork, id).map(({ name }) => name)),
});
