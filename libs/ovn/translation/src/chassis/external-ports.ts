/**
 * An external port (SR-IOV or bare metal) has no ovn-controller beside it, so some other chassis answers its DHCP and
 * metadata requests: a gateway chosen for the whole network or, where chassis are set aside for it, one chosen for the port.
 */
import { Kind, Rows, type Context, type Draft, type Ref } from '@deuteron/ovn/engine';
import { ExternalId, externalPortGroupName, idInName, switchName } from '@deuteron/ovn/schema';
import { zonesOf } from '../common.js';
import { loadNetworks, type NetworkState } from '../networks/load.js';
import { ChassisGroup, chooseMembers, inZones } from './groups.js';

const MARKS = { external_ids: [ExternalId.availabilityZoneHints, ExternalId.networkId] };

const marksOf = (networkId: string, zones: readonly string[]) => ({
  [ExternalId.availabilityZoneHints]: zones.join(','),
  [ExternalId.networkId]: networkId,
});

export const networkChassisGroup = new ChassisGroup(
  new Rows('HA_Chassis_Group', {
    owner: ({ name, external_ids }) =>
      idInName(name) === external_ids[ExternalId.networkId] ? idInName(name) : undefined,
    names: (id) => [switchName(id)],
    columns: ['name'],
    mapKeys: MARKS,
  }),
);

/** Such a group mirrors the gateway chassis of one of the network's routers. */
function followsRouter(networkId: string, { observed }: Context): boolean {
  return observed.row(networkChassisGroup.group, networkId)?.external_ids[ExternalId.routerId] !== undefined;
}

function networkGroupOf(network: NetworkState, context: Context): Draft[] {
  const { id } = network;
  const zones = zonesOf(network.availability_zone_hints, context);
  const physicalNetwork = network.segments[0]?.physical_network;
  const current = networkChassisGroup.current(context.observed, id);
  const gateways = context.observed.chassis.filter(({ isGateway }) => isGateway);
  const candidates = followsRouter(id, context)
    ? gateways.filter(({ name }) => current.some(({ chassis_name }) => chassis_name === name))
    : inZones(gateways, zones).filter(
        ({ physicalNetworks }) => !physicalNetwork || physicalNetworks.includes(physicalNetwork),
      );
  return [
    networkChassisGroup.group.row({ name: switchName(id), external_ids: marksOf(id, zones) }),
    ...networkChassisGroup.memberRows(
      id,
      chooseMembers(
        current,
        candidates.map(({ name }) => name),
        id,
      ),
    ),
  ];
}

/** Keyed by network. It has no source: the first port that refers to the group brings it, and it goes with the network. */
export const externalPorts = new Kind<NetworkState>({
  name: 'external_ports',
  owns: [networkChassisGroup.group, networkChassisGroup.members],
  readsChassis: (observed) => observed.owners(networkChassisGroup.group),
  load: loadNetworks,
  desired: networkGroupOf,
});

const PORT_GROUP_PREFIX = externalPortGroupName('');

export const portChassisGroup = new ChassisGroup(
  new Rows('HA_Chassis_Group', {
    owner: ({ name }) => (name.startsWith(PORT_GROUP_PREFIX) ? name.slice(PORT_GROUP_PREFIX.length) : undefined),
    columns: ['name'],
    mapKeys: MARKS,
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
  const hosts = context.observed.chassis.filter(({ cmsOptions }) =>
    cmsOptions.includes('enable-chassis-as-extport-host'),
  );
  if (hosts.length === 0 || followsRouter(network_id, context))
    return { group: networkChassisGroup.group.ref(network_id), rows: [] };
  const zones = zonesOf(port.availability_zone_hints, context);
  // A card does not loop a virtual function's traffic back to its own host.
  const candidates = inZones(hosts, zones).flatMap(({ name, hostname }) => (hostname === port.host ? [] : [name]));
  return {
    group: portChassisGroup.group.ref(id),
    rows: [
      portChassisGroup.group.row({ name: externalPortGroupName(id), external_ids: marksOf(network_id, zones) }),
      ...portChassisGroup.memberRows(id, chooseMembers(portChassisGroup.current(context.observed, id), candidates, id)),
    ],
  };
}
