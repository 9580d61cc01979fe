import { apiError } from '@deuteron/platform/rest';

export const SubnetInUse = apiError(
  409,
  'SubnetInUse',
  (id: string, users: string) => `Subnet ${id} is in use by ${users}: take them off the subnet first.`,
);
export const GatewayIpInUse = apiError(
  409,
  'GatewayIpInUse',
  (address: string, ports: string) =>
    `A router holds the gateway address ${address}, on ${ports}: remove the router's interface first.`,
);
export const GatewayConflictWithAllocationPools = apiError(
  409,
  'GatewayConflictWithAllocationPools',
  (gateway: string, pool: string) => `The gateway ${gateway} must be outside the allocation pool ${pool}.`,
);
export const InvalidAllocationPool = apiError(
  400,
  'InvalidAllocationPool',
  (pool: string, version: number) => `The allocation pool ${pool} is not a rising range of IPv${version} addresses.`,
);
export const OutOfBoundsAllocationPool = apiError(
  400,
  'OutOfBoundsAllocationPool',
  (pool: string, cidr: string) => `The allocation pool ${pool} reaches beyond the host addresses of ${cidr}.`,
);
export const OverlappingAllocationPools = apiError(
  409,
  'OverlappingAllocationPools',
  (first: string, second: string) => `The allocation pools ${first} and ${second} overlap.`,
);
export const IpamValueInvalid = apiError(409, 'IpamValueInvalid');
export const DNSNameServersExhausted = apiError(
  400,
  'DNSNameServersExhausted',
  (limit: number) => `A subnet may have at most ${limit} dns_nameservers.`,
);
export const HostRoutesExhausted = apiError(
  400,
  'HostRoutesExhausted',
  (limit: number) => `A subnet may have at most ${limit} host_routes.`,
);
export const NetworkSubnetPoolAffinityError = apiError(
  400,
  'NetworkSubnetPoolAffinityError',
  (version: number) =>
    `The IPv${version} subnets of a network must all come from one subnet pool, one address scope, or no pool.`,
);
export const SubnetsNotAllAssociatedWithSegments = apiError(
  400,
  'SubnetsNotAllAssociatedWithSegments',
  (networkId: string) => `Either all subnets of network ${networkId} have a segment_id, or none has.`,
);
export const SubnetSegmentAssociationChangeNotAllowed = apiError(
  400,
  'SubnetSegmentAssociationChangeNotAllowed',
  (id: string) => `Subnet ${id} is on a segment already, and cannot leave it.`,
);
export const NoUpdateSubnetWhenMultipleSegmentsOnNetwork = apiError(
  400,
  'NoUpdateSubnetWhenMultipleSegmentsOnNetwork',
  (networkId: string) => `An existing subnet can only join a segment while network ${networkId} has no other.`,
);
export const NetworkIdsDontMatch = apiError(
  400,
  'NetworkIdsDontMatch',
  (segmentId: string, networkId: string) => `Segment ${segmentId} is not part of network ${networkId}.`,
);
export const SubnetCantAssociateToDynamicSegment = apiError(
  400,
  'SubnetCantAssociateToDynamicSegment',
  (segmentId: string) => `Segment ${segmentId} is dynamic, and cannot hold a subnet.`,
);
