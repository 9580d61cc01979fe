import { isUUID } from 'class-validator';

export const DeviceOwner = {
  dhcp: 'network:dhcp',
  metadata: 'network:distributed',
  floatingIp: 'network:floatingip',
  floatingIpAgentGateway: 'network:floatingip_agent_gateway',
  routerGateway: 'network:router_gateway',
  routerInterface: 'network:router_interface',
  vpnGateway: 'network:vpn_router_gateway',
  vpnNamespace: 'network:vpn_namespace',
} as const;

/** The last two are only found in a cloud that once ran the classic L3 agent. */
export const ROUTER_INTERFACE_OWNERS: readonly string[] = [
  DeviceOwner.routerInterface,
  'network:router_interface_distributed',
  'network:ha_router_replicated_interface',
];

/** Ports that do not hold their network or subnet in use, and go with it. */
export const AUTO_DELETED_OWNERS: readonly string[] = [
  DeviceOwner.dhcp,
  DeviceOwner.metadata,
  DeviceOwner.floatingIpAgentGateway,
];

/** Ports of the network's own services are trusted: they have no port security and no groups. */
export function isNetworkDevice(deviceOwner: string): boolean {
  return deviceOwner.startsWith('network:');
}

/** Whether Nova has a server that takes events about the port. */
export function belongsToServer({ device_owner, device_id }: { device_owner: string; device_id: string }): boolean {
  return device_owner.startsWith('compute:') && isUUID(device_id, 'loose');
}
