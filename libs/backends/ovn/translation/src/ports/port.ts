import {
  keyOf,
  Kind,
  Lookup,
  watch,
  type Context,
  type Draft,
  type KnownKey,
  type Parent,
  type Values,
} from '@deuteron/backends/ovn/engine';
import { DeviceOwner, isNetworkDevice, selectFrom } from '@deuteron/model';
import { ExternalId, switchName } from '@deuteron/ovn-schema';
import { hostingOf, portChassisGroup } from '../chassis/external-ports.js';
import { CLOUD_ID, droppedPorts } from '../cloud.js';
import { revisionExternalId } from '../common.js';
import { switchPorts } from '../networks/network.js';
import { groupPorts } from '../security/groups.js';
import { portDhcp } from '../subnets/subnet.js';
import { addressesOf, isFiltered, portSecurityOf } from './addresses.js';
import { BindingData, isMetadataPort, hasRepresentor, optionsOf, typeOf, type PortType } from './binding.js';
import { dhcpOf } from './dhcp.js';
import { loadPorts, type PortState } from './load.js';
import { PARENT_HOSTNAME_KEY, switchPort } from './rows.js';
import { portUse } from './use.js';
import { virtualPortsOf } from './virtual.js';

function groupIdsOf(port: PortState): readonly string[] {
  return isNetworkDevice(port.device_owner) ? [] : port.security_group_ids;
}

/** ovn-bgp-agent announces a port's addresses from this host, so it is named only while the port is up there. */
function activeHostOf(port: PortState, { observed }: Context): string | undefined {
  const hasNoHost =
    port.trunk_port_id !== null || (port.router_id !== null && port.device_owner !== DeviceOwner.routerGateway);
  return !hasNoHost && port.host !== '' && observed.row(switchPort, port.id)?.up ? port.host : undefined;
}

function externalIdsOf(port: PortState, type: PortType, profile: BindingData, context: Context) {
  const scopeOf = (version: 4 | 6) =>
    port.fixed_ips.findLast((ip) => ip.ip_version === version && ip.address_scope_id)?.address_scope_id ?? '';
  return {
    [ExternalId.portName]: port.name ?? '',
    [ExternalId.projectId]: port.project_id ?? '',
    [ExternalId.deviceId]: port.device_id,
    [ExternalId.deviceOwner]: port.device_owner,
    [ExternalId.networkName]: switchName(port.network_id),
    [ExternalId.cidrs]: port.fixed_ips
      .map(({ ip_address, cidr }) => ip_address + cidr.slice(cidr.indexOf('/')))
      .join(' '),
    [ExternalId.addressScope4]: scopeOf(4),
    [ExternalId.addressScope6]: scopeOf(6),
    [ExternalId.securityGroupIds]: groupIdsOf(port).join(' '),
    [ExternalId.vnicType]: port.vnic_type,
    [ExternalId.portCapabilities]: profile.list('capabilities').join(';'),
    [ExternalId.mtu]: type === 'localport' || hasRepresentor(port, profile) ? String(port.mtu) : '',
    [ExternalId.hostId]: activeHostOf(port, context),
    [PARENT_HOSTNAME_KEY]: new BindingData(port.vif_details).text('parent_hostname'),
    ...revisionExternalId(port),
  };
}

/** A port is nested in another by a trunk, or by its binding profile. */
function nestingOf(port: PortState, profile: BindingData, { observed }: Context): Values<'Logical_Switch_Port'> {
  const parent_name = port.trunk_port_id ?? profile.text('parent_name');
  const tag = port.trunk_tag ?? profile.integer('tag');
  if (!parent_name || tag === undefined) return {};
  // Some versions of ovn-northd are slow to copy a changed request to the tag. A request of 0 asks it to choose one.
  return { parent_name, tag_request: tag, tag: tag || observed.row(switchPort, port.id)?.tag };
}

function parentsOf(port: PortState, type: PortType): Parent[] {
  return [
    switchPorts.of(port.network_id),
    ...(isFiltered(port, type) ? [droppedPorts.of(CLOUD_ID)] : []),
    ...groupIdsOf(port).map((id) => groupPorts.of(id)),
  ];
}

export function desiredPort(port: PortState, context: Context): Draft[] {
  // A floating IP's port only reserves the address.
  if (port.device_owner === DeviceOwner.floatingIp) return [];
  const profile = new BindingData(port.profile);
  const type = typeOf(port, profile);
  const [dhcp4, dhcp6] = [dhcpOf(port, 4, context), dhcpOf(port, 6, context)];
  const hosting = type === 'external' ? hostingOf(port, context) : undefined;
  const values = {
    name: port.id,
    type,
    enabled: port.admin_state_up,
    addresses: addressesOf(port, type, (dhcp4.ref ?? dhcp6.ref) !== null),
    port_security: portSecurityOf(port, type),
    dhcpv4_options: dhcp4.ref,
    dhcpv6_options: dhcp6.ref,
    ha_chassis_group: hosting?.group,
    options: optionsOf(port, type, profile, context),
    external_ids: externalIdsOf(port, type, profile, context),
    ...nestingOf(port, profile, context),
  };
  return [switchPort.row(values, ...parentsOf(port, type)), ...dhcp4.rows, ...dhcp6.rows, ...(hosting?.rows ?? [])];
}

const dhcpByNetwork = new Lookup('DHCP_Options', ({ external_ids }) => external_ids[ExternalId.networkId]);

/** Subnets announce a route through the metadata port's address. */
function subnetsWithMetadataRoute(id: string, port: PortState | undefined, { observed }: Context): string[] {
  const externalIds = observed.row(switchPort, id)?.external_ids;
  const networkId = port?.network_id ?? externalIds?.[ExternalId.networkName]?.slice(switchName('').length);
  const isOrWas =
    (port !== undefined && isMetadataPort(port)) || externalIds?.[ExternalId.deviceOwner] === DeviceOwner.metadata;
  if (!isOrWas || networkId === undefined) return [];
  return observed.find(dhcpByNetwork, networkId).flatMap(({ external_ids }) => external_ids.subnet_id ?? []);
}

function relatedToPort(id: string, port: PortState | undefined, context: Context): KnownKey[] {
  return [
    ...virtualPortsOf(id, port, context.observed).map((other) => keyOf('port', other)),
    ...subnetsWithMetadataRoute(id, port, context).map((subnetId) => keyOf('subnet', subnetId)),
  ];
}

const portsPlacedByChassis = new Lookup('Logical_Switch_Port', ({ type, external_ids }) =>
  type === 'external' || external_ids[ExternalId.vnicType] === 'remote-managed' ? 'all' : undefined,
);

export const port = new Kind<PortState>({
  name: 'port',
  source: 'ports',
  revisionType: 'ports',
  secondRevisionType: ({ router_id }) => (router_id ? 'router_ports' : undefined),
  owns: [switchPort, portUse, portDhcp, portChassisGroup.group, portChassisGroup.members],
  dependsOn: {
    // Only these show their network's MTU or zones.
    network: (session, ids) =>
      session.rows(
        selectFrom('ports')
          .leftJoin('ml2_port_bindings', 'port_id', 'id')
          .select('id')
          .where('network_id', 'in', ids)
          .where((eb) => eb('device_owner', 'like', '%:distributed').or('vnic_type', '<>', 'normal')),
      ),
    subnet: (session, ids) =>
      session.rows(
        selectFrom('ipallocations')
          .select('port_id as id')
          .where('subnet_id', 'in', ids)
          .where('port_id', 'is not', null)
          .$narrowType<{ id: string }>(),
      ),
  },
  watches: [
    watch('Logical_Switch_Port', ({ old, row }) =>
      old && row && (old.up === true) !== (row.up === true) ? [row.name] : [],
    ),
  ],
  readsChassis: (observed) => observed.find(portsPlacedByChassis, 'all').map(({ name }) => name),
  load: loadPorts,
  desired: desiredPort,
  related: relatedToPort,
});
