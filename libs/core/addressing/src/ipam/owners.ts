import { DeviceOwner, ROUTER_INTERFACE_OWNERS } from '@deuteron/model';

/** A router's ports on the networks behind it. They advertise prefixes, so they do not autoconfigure. */
export const ROUTER_SIDE_OWNERS: readonly string[] = [...ROUTER_INTERFACE_OWNERS, 'network:router_centralized_snat'];

export const ROUTER_PORT_OWNERS: readonly string[] = [...ROUTER_SIDE_OWNERS, DeviceOwner.routerGateway];

/** These get the lowest free address, where people expect a network's services. */
export const SERVICE_PORT_OWNERS: readonly string[] = [DeviceOwner.dhcp, DeviceOwner.metadata];
