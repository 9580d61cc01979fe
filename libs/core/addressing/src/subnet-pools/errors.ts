import { apiError, notFound } from '@deuteron/platform/rest';

export const SubnetPoolNotFound = notFound('SubnetPoolNotFound', 'Subnet pool');
export const SubnetPoolDeleteError = apiError(
  400,
  'SubnetPoolDeleteError',
  (id: string, subnets: string) => `Subnet pool ${id} is in use by ${subnets}: delete them first.`,
);
export const EmptySubnetPoolPrefixList = apiError(
  400,
  'EmptySubnetPoolPrefixList',
  () => 'A subnet pool needs at least one prefix.',
);
export const PrefixVersionMismatch = apiError(
  400,
  'PrefixVersionMismatch',
  (prefix: string, version: number) => `Prefix ${prefix} does not fit a subnet pool of IPv${version} prefixes.`,
);
export const IllegalSubnetPoolPrefixBounds = apiError(400, 'IllegalSubnetPoolPrefixBounds');
export const IllegalSubnetPoolPrefixUpdate = apiError(400, 'IllegalSubnetPoolPrefixUpdate');
export const IllegalSubnetPoolUpdate = apiError(400, 'IllegalSubnetPoolUpdate');
export const WrongScopeVersion = apiError(
  400,
  'IllegalSubnetPoolIpVersionAssociationToAddressScope',
  (scopeId: string, version: number) => `Address scope ${scopeId} only takes IPv${version} subnet pools.`,
);
export const AddressScopePrefixConflict = apiError(
  409,
  'AddressScopePrefixConflict',
  (scopeId: string, pools: string) => `The prefixes overlap those of ${pools} in address scope ${scopeId}.`,
);
export const NetworkAddressScopeAffinityError = apiError(
  400,
  'NetworkAddressScopeAffinityError',
  (version: number) => `The IPv${version} subnets of a network must all be in the same address scope.`,
);
export const MinPrefixSubnetAllocationError = apiError(
  400,
  'MinPrefixSubnetAllocationError',
  (length: number, min: number) => `A /${length} is too large for the subnet pool, whose min_prefixlen is ${min}.`,
);
export const MaxPrefixSubnetAllocationError = apiError(
  400,
  'MaxPrefixSubnetAllocationError',
  (length: number, max: number) => `A /${length} is too small for the subnet pool, whose max_prefixlen is ${max}.`,
);
export const SubnetPoolQuotaExceeded = apiError(
  409,
  'SubnetPoolQuotaExceeded',
  (id: string, quota: string) => `Quota exceeded for subnet pool ${id}, which gives each project ${quota}.`,
);
export const SubnetAllocationError = apiError(409, 'SubnetAllocationError');
export const NotAuthorized = apiError(403, 'NotAuthorized');
