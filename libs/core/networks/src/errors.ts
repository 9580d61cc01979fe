import { apiError, notFound } from '@deuteron/platform/rest';

export const NetworkNotFound = notFound('NetworkNotFound', 'Network');
export const SegmentNotFound = notFound('SegmentNotFound', 'Segment');

export const NetworkInUse = apiError(
  409,
  'NetworkInUse',
  (id: string, ports: string) =>
    `There are one or more ports still in use on the network ${id}: delete ${ports} first.`,
);

export const ExternalNetworkInUse = apiError(
  409,
  'ExternalNetworkInUse',
  (id: string) => `Network ${id} must stay external while routers have their gateway on it.`,
);

export const DefaultExternalNetworkExists = apiError(
  409,
  'DefaultExternalNetworkExists',
  (id: string) => `Network ${id} is the default external network already: unset its is_default first.`,
);

export const InvalidSharedSetting = apiError(
  409,
  'InvalidSharedSetting',
  (id: string) => `Network ${id} must stay shared while other projects have ports or subnets on it.`,
);

export const NetworkMTUSubnetConflict = apiError(
  409,
  'NetworkMTUSubnetConflict',
  (id: string, least: number) => `The subnets of network ${id} need an MTU of at least ${least}.`,
);

export const VlanTransparencyDriverError = apiError(
  400,
  'VlanTransparencyDriverError',
  () => 'A flat network cannot be vlan_transparent.',
);

export const VlanQinqDriverError = apiError(400, 'VlanQinqDriverError', () => 'Only a VLAN network can have qinq.');

export const SegmentsSetInConjunctionWithProviders = apiError(
  400,
  'SegmentsSetInConjunctionWithProviders',
  () => "Give either 'segments' or the provider attributes, not both.",
);

export const SegmentsContainDuplicateEntry = apiError(
  400,
  'SegmentsContainDuplicateEntry',
  () => "'segments' names one segment twice.",
);

export const NoNetworkAvailable = apiError(
  503,
  'NoNetworkAvailable',
  (types: string) => `No ${types} segment id is free: an operator must widen the configured ranges.`,
);

export const FlatNetworkInUse = apiError(
  409,
  'FlatNetworkInUse',
  (physicalNetwork: string) => `Physical network ${physicalNetwork} is in use by another flat network.`,
);

export const VlanIdInUse = apiError(
  409,
  'VlanIdInUse',
  (id: number, physicalNetwork: string) => `VLAN ${id} of physical network ${physicalNetwork} is in use.`,
);

export const TunnelIdInUse = apiError(409, 'TunnelIdInUse', (id: number) => `Tunnel id ${id} is in use.`);

export const SegmentInUse = apiError(
  409,
  'SegmentInUse',
  (id: string, users: string) => `Segment ${id} is in use by ${users}: delete them first.`,
);
