import { keyOf, Kind, Rows, type Context, type Draft } from '@deuteron/backends/ovn/engine';
import { ExternalId, idInName, localnetPortName, switchName } from '@deuteron/ovn-schema';
import { isUuid } from '@deuteron/platform/ovsdb';
import { networkChassisGroup } from '../chassis/external-ports.js';
import { revisionExternalId, zonesOf } from '../common.js';
import { MulticastOptions, SwitchOptions } from '../options.js';
import { loadNetworks, type NetworkState, type Segment } from './load.js';

export const logicalSwitch = new Rows('Logical_Switch', {
  owner: ({ name, external_ids }) => (ExternalId.networkName in external_ids ? idInName(name) : undefined),
  names: (id) => [switchName(id)],
  // As upstream does, which may look a switch up by it after a hand-back.
  uuid: (id) => id,
  columns: ['name'],
  mapKeys: {
    external_ids: [
      ExternalId.networkName,
      ExternalId.mtu,
      ExternalId.revisionNumber,
      ExternalId.availabilityZoneHints,
      ExternalId.networkType,
      ExternalId.physicalNetwork,
    ],
    other_config: [
      'mcast_snoop',
      'mcast_flood_unregistered',
      'vlan-passthru',
      'fdb_age_threshold',
      'broadcast-arps-to-all-routers',
    ],
  },
});
export const switchPorts = logicalSwitch.holder('ports');

export const localnetPort = new Rows('Logical_Switch_Port', {
  nested: ({ name }) => name === localnetPortName(name.slice(-36)) && isUuid(name.slice(-36)),
  heldBy: [switchPorts],
  identifiedBy: ['name'],
  columns: ['type', 'addresses', 'tag', 'tag_request'],
  mapKeys: {
    external_ids: [ExternalId.physicalNetwork],
    options: ['network_name', 'mcast_flood', 'mcast_flood_reports', 'localnet_learn_fdb', 'ethtype'],
  },
});

function switchOf(network: NetworkState, context: Context): Draft {
  const multicast = context.config.get(MulticastOptions);
  const options = context.config.get(SwitchOptions);
  const [first, second] = network.segments;
  const isPhysical = network.segments.every(({ physical_network }) => physical_network !== null);
  const physicalNetwork = (isPhysical ? first?.physical_network : null) ?? undefined;
  return logicalSwitch.row({
    name: switchName(network.id),
    external_ids: {
      [ExternalId.networkName]: network.name ?? '',
      [ExternalId.mtu]: String(network.mtu),
      [ExternalId.availabilityZoneHints]: zonesOf(network.availability_zone_hints, context).join(','),
      [ExternalId.networkType]: first && !second ? first.network_type : '',
      [ExternalId.physicalNetwork]: physicalNetwork,
      ...revisionExternalId(network),
    },
    other_config: {
      mcast_snoop: String(multicast.igmp_snooping_enable),
      mcast_flood_unregistered: String(multicast.igmp_flood_unregistered),
      'vlan-passthru': String(network.vlan_transparent === true || network.qinq === true),
      fdb_age_threshold: physicalNetwork ? String(options.fdb_age_threshold) : undefined,
      'broadcast-arps-to-all-routers': network.is_external ? String(options.broadcast_arps_to_all_routers) : undefined,
    },
  });
}

function localnetPortsOf(
  network: NetworkState,
  { id, physical_network, segmentation_id }: Segment,
  { config }: Context,
): Draft[] {
  if (!physical_network) return [];
  const multicast = config.get(MulticastOptions);
  const values = {
    name: localnetPortName(id),
    type: 'localnet',
    addresses: ['unknown'],
    // ovn-northd copies the request to the tag, but some versions only when something else changes.
    tag_request: segmentation_id,
    tag: segmentation_id,
    external_ids: { [ExternalId.physicalNetwork]: physical_network },
    options: {
      network_name: physical_network,
      mcast_flood: String(multicast.igmp_flood),
      mcast_flood_reports: String(multicast.igmp_flood_reports),
      localnet_learn_fdb: String(config.get(SwitchOptions).localnet_learn_fdb),
      ethtype: network.qinq ? '802.11ad' : undefined,
    },
  };
  return [localnetPort.row(values, switchPorts.of(network.id))];
}

export const network = new Kind<NetworkState>({
  name: 'network',
  source: 'networks',
  revisionType: 'networks',
  owns: [logicalSwitch, localnetPort],
  load: loadNetworks,
  desired: (state, context) => [
    switchOf(state, context),
    ...state.segments.flatMap((segment) => localnetPortsOf(state, segment, context)),
  ],
  related: (id, _, { observed }) => (observed.row(networkChassisGroup.group, id) ? [keyOf('external_ports', id)] : []),
});
