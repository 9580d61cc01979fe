import { isUUID } from 'class-validator';

export const DeviceOwner = {
  dhcp: 'network:dhcp',
  metadata: 'network:distributed',
  floatingIp: 'network:floatingip',
  floatingIpAgentGateway: 'network:floatingip_agent_gateway',
  routerGateway: 'network:router_gateway',
  routerInterface: 'network:router_interface',
  replicatedInterface: 'network:ha_router_replicated_interface',
  distributedInterface: 'network:router_interface_distributed',
  snat: 'network:router_centralized_snat',
  vrrp: 'network:router_ha_interface',
  vpnGateway: 'network:vpn_router_gateway',
  vpnNamespace: 'network:vpn_namespace',
} as const;

export const ROUTER_INTERFACE_OWNERS: readonly string[] = [
  DeviceOwner.routerInterface,
  DeviceOwner.distributedInterface,
  DeviceOwner.replicatedInterface,
];

/** Ports that the server gives a router on L3 agents. They are in `routerports`, but are not interfaces or gateways. */
export const ROUTER_AUXILIARY_OWNERS: readonly string[] = [DeviceOwner.snat, DeviceOwner.vrrp];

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
