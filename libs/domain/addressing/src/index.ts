export * from './address-scopes/address-scope.resource.js';
export * from './address-scopes/address-scopes.js';
export * from './addressing.module.js';
export * from './device-owners.js';
export { isAutomatic } from './ipam/address-spaces.js';
export * from './ipam/errors.js';
export * from './ipam/ipam.js';
export type { AddressedPort, Allocation, FixedIp, FixedIpRequest, IpAllocationMode, PortBefore } from './ipam/types.js';
export * from './subnets/subnets.js';
