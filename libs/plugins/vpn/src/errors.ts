import { apiError, notFound, quoted } from '@deuteron/platform/rest';

export const IKEPolicyNotFound = notFound('IKEPolicyNotFound', 'IKE policy');
export const IPsecPolicyNotFound = notFound('IPsecPolicyNotFound', 'IPsec policy');
export const EndpointGroupNotFound = notFound('VPNEndpointGroupNotFound', 'Endpoint group');
export const VpnServiceNotFound = notFound('VPNServiceNotFound', 'VPN service');
export const SiteConnectionNotFound = notFound('IPsecSiteConnectionNotFound', 'IPsec site connection');

const inUse = (noun: string) => (id: string, users: string) => `${noun} ${id} is in use by ${users}.`;

export const IKEPolicyInUse = apiError(409, 'IKEPolicyInUse', inUse('IKE policy'));
export const IPsecPolicyInUse = apiError(409, 'IPsecPolicyInUse', inUse('IPsec policy'));
export const EndpointGroupInUse = apiError(400, 'EndpointGroupInUse', inUse('Endpoint group'));
export const VpnServiceInUse = apiError(409, 'VPNServiceInUse', inUse('VPN service'));
export const VpnNetworkInUse = apiError(409, 'VPNNetworkInUse', inUse('Network'));
export const SubnetInUseByService = apiError(409, 'SubnetInUseByVPNService', inUse('Subnet'));
export const SubnetInUseByGroup = apiError(409, 'SubnetInUseByEndpointGroup', inUse('Subnet'));
export const SubnetInUseByConnection = apiError(409, 'SubnetInUseByIPsecSiteConnection', inUse('Subnet'));
export const RouteInUseByVpn = apiError(
  409,
  'RouteInUseByVPN',
  (destination: string) => `The route to ${destination} leads into a VPN, and goes with its IPsec site connection.`,
);

export const StillPending = apiError(
  400,
  'VPNStateInvalidToUpdate',
  (id: string) => `${id} is PENDING_CREATE: it can be updated once an agent has reported on its connection.`,
);

export const MissingEndpoints = apiError(
  400,
  'MissingEndpointForEndpointGroup',
  () => 'An endpoint group needs at least one endpoint.',
);
export const InvalidEndpoint = apiError(
  400,
  'InvalidEndpointInEndpointGroup',
  (endpoint: string, fault: string) => `The endpoint ${quoted(endpoint)} ${fault}. Correct it in endpoints.`,
);
export const UnknownSubnetInGroup = apiError(
  400,
  'NonExistingSubnetInEndpointGroup',
  (id: string) => `The endpoint ${id} is not a subnet that you can see.`,
);

export const RouterIsNotExternal = apiError(
  400,
  'RouterIsNotExternal',
  (id: string) => `Router ${id} needs an external gateway to carry a VPN.`,
);
export const SubnetIsNotOnRouter = apiError(
  400,
  'SubnetIsNotConnectedToRouter',
  (subnetId: string, routerId: string) => `Subnet ${subnetId} is not connected to router ${routerId}: add it first.`,
);

export const MissingPeerCidrs = apiError(
  400,
  'MissingPeerCidrs',
  () => 'The VPN service has a subnet_id, so its connections need peer_cidrs.',
);
export const UnwantedEndpointGroup = apiError(
  400,
  'InvalidEndpointGroup',
  () => 'The VPN service has a subnet_id, so its connections take peer_cidrs and no endpoint groups.',
);
export const UnwantedPeerCidrs = apiError(
  400,
  'PeerCidrsInvalid',
  () => 'The VPN service has no subnet_id, so its connections take endpoint groups and no peer_cidrs.',
);
export const MissingEndpointGroup = apiError(
  400,
  'MissingRequiredEndpointGroup',
  () => 'The VPN service has no subnet_id, so its connections need a local_ep_group_id and a peer_ep_group_id.',
);
export const WrongEndpointGroupType = apiError(
  400,
  'WrongEndpointGroupType',
  (id: string, actual: string, wanted: string) =>
    `Endpoint group ${id} has the type ${actual}, and this end of a connection needs the type ${wanted}.`,
);
export const MixedVersionsInGroup = apiError(
  400,
  'MixedIPVersionsForIPSecEndpoints',
  (id: string) => `Endpoint group ${id} mixes IPv4 and IPv6, and a connection carries one of them.`,
);
export const MixedVersionsInPeerCidrs = apiError(
  400,
  'MixedIPVersionsForPeerCidrs',
  () => 'The peer_cidrs mix IPv4 and IPv6, and a connection carries one of them.',
);
export const Ipv6NotCarried = apiError(
  400,
  'BadRequest',
  () => 'A tunnel carries IPv4 subnets only, since the router reaches it over IPv4. Its peer_address may be IPv6.',
);
export const MixedVersionsAtEnds = apiError(
  400,
  'MixedIPVersionsForIPSecConnection',
  () => "The local subnets and the peer's CIDRs must have the same IP version.",
);
export const DpdTimeoutTooShort = apiError(
  400,
  'IPsecSiteConnectionDpdIntervalValueError',
  (timeout: number, interval: number) => `The dpd timeout, ${timeout}, must be longer than its interval, ${interval}.`,
);
export const MtuTooSmall = apiError(
  400,
  'IPsecSiteConnectionMtuError',
  (mtu: number, version: number, least: number) => `The mtu ${mtu} is too small: IPv${version} needs ${least}.`,
);
export const PeerNotResolved = apiError(
  400,
  'VPNPeerAddressNotResolved',
  (address: string, cause: string) => `The peer_address ${quoted(address)} cannot be resolved: ${cause}.`,
);
export const PeerOutOfReach = apiError(
  400,
  'ExternalNetworkHasNoSubnet',
  (routerId: string, version: number) => `Router ${routerId} has no external IPv${version} address to reach the peer.`,
);

export const NoAgentAvailable = apiError(
  409,
  'RouterReschedulingFailed',
  (serviceId: string, routerId: string) =>
    `No live VPN agent can host router ${routerId}. VPN service ${serviceId} is kept in ERROR until one can.`,
);
export const InvalidVpnAgent = apiError(404, 'InvalidVPNAgent', (id: string) => `Agent ${id} is not a VPN agent.`);
export const RouterAlreadyHosted = apiError(
  409,
  'RouterHostedByVPNAgent',
  (routerId: string, agentId: string) => `Router ${routerId} is hosted by VPN agent ${agentId}: remove it there first.`,
);
