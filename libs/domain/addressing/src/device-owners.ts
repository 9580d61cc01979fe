export const DHCP_OWNER = 'network:dhcp';
export const METADATA_OWNER = 'network:distributed';

export const ROUTER_INTERFACE_OWNERS: readonly string[] = [
  'network:router_interface',
  'network:ha_router_replicated_interface',
  'network:router_interface_distributed',
];

/** A router's ports on the networks behind it. They advertise prefixes, so they do not autoconfigure. */
export const ROUTER_SIDE_OWNERS: readonly string[] = [...ROUTER_INTERFACE_OWNERS, 'network:router_centralized_snat'];

export const ROUTER_PORT_OWNERS: readonly string[] = [...ROUTER_SIDE_OWNERS, 'network:router_gateway'];

/** Ports that the cloud keeps for a network's own services, and that never hold up a deletion. */
export const SERVICE_PORT_OWNERS: readonly string[] = [DHCP_OWNER, METADATA_OWNER];
