import { apiError, notFound } from '@deuteron/platform/rest';

export const PortNotFound = notFound('PortNotFound', 'Port');

export const MacAddressInUse = apiError(
  409,
  'MacAddressInUse',
  (mac: string, network: string) => `The MAC address ${mac} is in use on network ${network}.`,
);

export const PortBound = apiError(
  409,
  'PortBound',
  (id: string) => `Port ${id} is bound to a host: unbind it before changing its MAC address.`,
);

export const PortInUse = apiError(409, 'PortInUse', (id: string, reason: string) => `Port ${id} is in use: ${reason}.`);

export const PortBoundNUMAAffinityPolicy = apiError(
  409,
  'PortBoundNUMAAffinityPolicy',
  (id: string) => `Port ${id} is bound to a host: unbind it before changing its numa_affinity_policy.`,
);

export const ServicePortInUse = apiError(
  409,
  'ServicePortInUse',
  (id: string, owner: string, device: string) =>
    `Port ${id} cannot be deleted directly, because it has the device owner ${owner}: remove it through ${device}.`,
);

export const UnsupportedPortDeviceOwner = apiError(
  409,
  'UnsupportedPortDeviceOwner',
  (id: string, owner: string) =>
    `The MAC address of port ${id} cannot be changed, because its device owner is ${owner}.`,
);

export const DeviceIDNotOwnedByTenant = apiError(
  409,
  'DeviceIDNotOwnedByTenant',
  (device: string) => `The device_id ${device} is a router of another project.`,
);

export const OVNPortUpdateError = apiError(
  400,
  'OVNPortUpdateError',
  (id: string) => `The device_owner of port ${id} cannot be changed to or from that of a floating IP.`,
);

export const AddressPairAndPortSecurityRequired = apiError(
  409,
  'AddressPairAndPortSecurityRequired',
  () => 'A port needs port_security_enabled in order to have allowed_address_pairs.',
);

export const PortSecurityAndIPRequiredForSecurityGroups = apiError(
  400,
  'PortSecurityAndIPRequiredForSecurityGroups',
  () => 'A port needs port_security_enabled in order to have security_groups.',
);

export const PortSecurityPortHasSecurityGroup = apiError(
  409,
  'PortSecurityPortHasSecurityGroup',
  () => 'The port has security groups: send an empty security_groups together with turning port security off.',
);

export const AllowedAddressPairExhausted = apiError(
  400,
  'AllowedAddressPairExhausted',
  (most: number) => `allowed_address_pairs exceeds the maximum of ${most}.`,
);

export const DuplicateAddressPairInRequest = apiError(
  400,
  'DuplicateAddressPairInRequest',
  (mac: string, ip: string) => `allowed_address_pairs holds a duplicate: ${mac} with ${ip}.`,
);

export const InvalidVirtualMACAddress = apiError(
  400,
  'InvalidVirtualMACAddress',
  (mac: string) =>
    `In the allowed_address_pairs of a bound port, ${mac} must be the port's own MAC address or a VRRP one (00:00:5e:00:01:xx for IPv4, 00:00:5e:00:02:xx for IPv6).`,
);

export const PortBindingNotFound = apiError(
  404,
  'PortBindingNotFound',
  (host: string) => `The port has no binding for host ${host}.`,
);

export const PortBindingAlreadyExists = apiError(
  409,
  'PortBindingAlreadyExists',
  (id: string, host: string) => `Port ${id} has a binding for host ${host} already.`,
);

export const PortBindingAlreadyActive = apiError(
  409,
  'PortBindingAlreadyActive',
  (id: string, host: string) => `The binding of port ${id} for host ${host} is active already.`,
);

export const PortBindingError = apiError(
  409,
  'PortBindingError',
  (id: string, host: string, reason: string) => `Port ${id} cannot be bound to host ${host}: ${reason}.`,
);
