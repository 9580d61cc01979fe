import { apiError, notFound } from '@deuteron/platform/rest';

export const RouterNotFound = notFound('RouterNotFound', 'Router');
export const FloatingIPNotFound = notFound('FloatingIPNotFound', 'Floating IP');

export const RouterInUse = apiError(
  409,
  'RouterInUse',
  (id: string, reason: string) => `Router ${id} is in use: ${reason}.`,
);

export const RouterInterfaceNotFound = apiError(
  404,
  'RouterInterfaceNotFound',
  (router: string, port: string) => `Port ${port} is not an interface of router ${router}.`,
);

export const RouterInterfaceNotFoundForSubnet = apiError(
  404,
  'RouterInterfaceNotFoundForSubnet',
  (router: string, subnet: string) => `Router ${router} has no interface on subnet ${subnet}.`,
);

export const SubnetMismatchForPort = apiError(
  400,
  'SubnetMismatchForPort',
  (port: string, subnet: string) => `Port ${port} has no address on subnet ${subnet}.`,
);

export const RouterInterfaceInUseByFloatingIP = apiError(
  409,
  'RouterInterfaceInUseByFloatingIP',
  (router: string, floatingIps: string) =>
    `Router ${router} needs this interface for ${floatingIps}: disassociate first, or delete the port forwardings.`,
);

export const RouterInterfaceInUseByRoute = apiError(
  409,
  'RouterInterfaceInUseByRoute',
  (router: string, route: { destination: string; nexthop: string }) =>
    `Router ${router} needs this interface for its route to ${route.destination} via ${route.nexthop}: remove the route first.`,
);

export const RouterExternalGatewayInUseByFloatingIp = apiError(
  409,
  'RouterExternalGatewayInUseByFloatingIp',
  (router: string, floatingIps: string) =>
    `Router ${router} needs this gateway for ${floatingIps}: disassociate first, or delete the port forwardings.`,
);

export const UnableToMatchGateways = apiError(400, 'UnableToMatchGateways');

export const InvalidRoutes = apiError(
  400,
  'InvalidRoutes',
  (route: { destination: string; nexthop: string }, reason: string) =>
    `The route to ${route.destination} via ${route.nexthop} cannot work: ${reason}.`,
);

export const ExternalGatewayForFloatingIPNotFound = apiError(
  404,
  'ExternalGatewayForFloatingIPNotFound',
  (network: string, subnet: string) =>
    `External network ${network} is not reachable from subnet ${subnet}: attach the subnet to a router that has a gateway there.`,
);

export const RouterWithoutGateway = apiError(
  409,
  'Conflict',
  (router: string, network: string) => `Router ${router} has no gateway on the floating IP's network ${network}.`,
);

export const ExternalIpAddressExhausted = apiError(
  400,
  'ExternalIpAddressExhausted',
  (network: string) => `No IPv4 address of external network ${network} fits this request, and a floating IP needs one.`,
);

export const FloatingIPPortAlreadyAssociated = apiError(409, 'FloatingIPPortAlreadyAssociated');

export const FipAssociated = apiError(
  409,
  'FipAssociated',
  (port: string) => `Port ${port} has a floating IP of another project: ask an administrator to disassociate it.`,
);
