/** The names that Neutron gives its rows in OVN. Other programs look rows up by them, so they are contract. */

const PREFIX = 'neutron-';
const ROUTER_PORT_PREFIX = 'lrp-';
const REDIRECT_PORT_PREFIX = 'cr-lrp-';

export const DROP_PORT_GROUP = 'neutron_pg_drop';

export const switchName = (networkId: string): string => PREFIX + networkId;
export const routerName = (routerId: string): string => PREFIX + routerId;
export const logName = (logId: string): string => PREFIX + logId;
export const routerPortName = (portId: string): string => ROUTER_PORT_PREFIX + portId;
/** The Southbound port that shows which chassis hosts a gateway. */
export const redirectPortName = (portId: string): string => REDIRECT_PORT_PREFIX + portId;
export const localnetPortName = (segmentId: string): string => `provnet-${segmentId}`;
export const externalPortGroupName = (portId: string): string => `${PREFIX}extport-${portId}`;

// These appear in matches, where a hyphen would end the name.
const identifier = (name: string): string => name.replaceAll('-', '_');
export const portGroupName = (securityGroupId: string): string => identifier(`pg_${securityGroupId}`);
/** The set that ovn-northd derives from a port group. */
export const portGroupAddressSetName = (securityGroupId: string, ipVersion: 4 | 6): string =>
  `${portGroupName(securityGroupId)}_ip${ipVersion}`;
export const addressSetName = (addressGroupId: string, ipVersion: 4 | 6): string =>
  identifier(`ag_${addressGroupId}_ip${ipVersion}`);

const after = (prefix: string, name: string): string | undefined =>
  name.startsWith(prefix) ? name.slice(prefix.length) : undefined;
/** The network's or router's id in the name of a switch or router. */
export const idInName = (name: string): string | undefined => after(PREFIX, name);
export const idInRouterPortName = (name: string): string | undefined => after(ROUTER_PORT_PREFIX, name);
export const idInRedirectPortName = (name: string): string | undefined => after(REDIRECT_PORT_PREFIX, name);

/** Keys of `external_ids`. */
export const ExternalId = {
  addressGroupId: 'neutron:address_group_id',
  addressScope4: 'neutron:subnet_pool_addr_scope4',
  addressScope6: 'neutron:subnet_pool_addr_scope6',
  availabilityZoneHints: 'neutron:availability_zone_hints',
  cidrs: 'neutron:cidrs',
  deviceId: 'neutron:device_id',
  deviceOwner: 'neutron:device_owner',
  fipExternalMac: 'neutron:fip_external_mac',
  fipId: 'neutron:fip_id',
  fipNetworkId: 'neutron:fip_network_id',
  fipPortId: 'neutron:fip_port_id',
  hostId: 'neutron:host_id',
  isExternalGateway: 'neutron:is_ext_gw',
  isStaticRoute: 'neutron:is_static_route',
  mtu: 'neutron:mtu',
  networkId: 'neutron:network_id',
  networkName: 'neutron:network_name',
  networkType: 'neutron:provnet-network-type',
  physicalNetwork: 'neutron:provnet-physical-network',
  portCapabilities: 'neutron:port_capabilities',
  portFip: 'neutron:port_fip',
  portId: 'neutron:port_id',
  portName: 'neutron:port_name',
  projectId: 'neutron:project_id',
  revisionNumber: 'neutron:revision_number',
  routerId: 'neutron:router_id',
  routerName: 'neutron:router_name',
  securityGroupId: 'neutron:security_group_id',
  securityGroupIds: 'neutron:security_group_ids',
  securityGroupRuleId: 'neutron:security_group_rule_id',
  subnetId: 'neutron:subnet_id',
  subnetIds: 'neutron:subnet_ids',
  vnicType: 'neutron:vnic_type',
} as const;
