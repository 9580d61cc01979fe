import { apiError, notFound } from '@deuteron/platform/rest';

export const SubnetNotFound = notFound('SubnetNotFound', 'Subnet');

export const IpAddressAlreadyAllocated = apiError(
  409,
  'IpAddressAlreadyAllocated',
  (address: string, subnetId: string) => `IP address ${address} already allocated in subnet ${subnetId}.`,
);
export const IpAddressGenerationFailure = apiError(
  409,
  'IpAddressGenerationFailure',
  (networkId: string) =>
    `No more IP addresses available on network ${networkId}: free one, widen an allocation pool or add a subnet.`,
);
export const NoMatchingSubnet = apiError(
  409,
  'IpAddressGenerationFailureNoMatchingSubnet',
  (networkId: string, owner: string) =>
    `No subnet of network ${networkId} serves the device_owner '${owner}': see their service_types.`,
);
export const InvalidIpForNetwork = apiError(
  400,
  'InvalidIpForNetwork',
  (address: string) => `IP address ${address} is not a valid IP for any subnet of the network that this port may use.`,
);
export const InvalidIpForSubnet = apiError(
  400,
  'InvalidIpForSubnet',
  (address: string, subnetId: string) => `IP address ${address} is not a valid IP for subnet ${subnetId}.`,
);
export const AllocationOnAutoAddressSubnet = apiError(
  400,
  'AllocationOnAutoAddressSubnet',
  (address: string, subnetId: string) =>
    `IPv6 address ${address} cannot be chosen: on subnet ${subnetId} a port's address follows from its MAC address.`,
);
export const FixedIpsSubnetsNotOnSameSegment = apiError(
  400,
  'FixedIpsSubnetsNotOnSameSegment',
  () => 'The subnets in fixed_ips are on different segments, and a port is on one.',
);
// A port's owner can get these two errors, and may not read its host.
export const HostNotConnectedToAnySegment = apiError(
  409,
  'HostNotConnectedToAnySegment',
  (networkId: string) =>
    `The port's host reaches no segment of the routed network ${networkId} that has a subnet for it.`,
);
export const HostNotCompatibleWithFixedIps = apiError(
  409,
  'HostNotCompatibleWithFixedIps',
  (portId: string) => `The host of port ${portId} does not reach the segment of its fixed IPs.`,
);
