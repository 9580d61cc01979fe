import { apiError, notFound } from '@deuteron/platform/rest';

export const TrunkNotFound = notFound('TrunkNotFound', 'Trunk');
export const SubPortNotFound = apiError(
  404,
  'SubPortNotFound',
  (port: string, trunk: string) => `Port ${port} is not a subport of trunk ${trunk}.`,
);
export const TrunkDisabled = apiError(
  409,
  'TrunkDisabled',
  (id: string) => `Trunk ${id} is disabled: set its admin_state_up first.`,
);
export const TrunkInUse = apiError(
  409,
  'TrunkInUse',
  (id: string) => `The parent of trunk ${id} is bound by a driver that does not support trunks: unbind it first.`,
);
export const ParentPortInUse = apiError(
  409,
  'ParentPortInUse',
  (port: string, reason: string) => `Port ${port} is in use: ${reason}.`,
);
export const TrunkPortInUse = apiError(
  409,
  'TrunkPortInUse',
  (port: string) => `Port ${port} is the subport of a trunk already.`,
);
export const DuplicateSubPort = apiError(
  409,
  'DuplicateSubPort',
  (vlan: number, trunk: string) => `VLAN ${vlan} is in use on trunk ${trunk}.`,
);

export const SubPortMtuGreaterThanTrunkPortMtu = apiError(
  409,
  'SubPortMtuGreaterThanTrunkPortMtu',
  (port: string, mtu: number, parentMtu: number) =>
    `The MTU of subport ${port}, ${mtu}, is greater than that of the parent port, ${parentMtu}.`,
);

export const PortInUseAsSubPort = apiError(
  409,
  'PortInUseAsSubPort',
  (port: string, trunk: string) => `Port ${port} is a subport of trunk ${trunk}: remove it from the trunk first.`,
);

export const PortInUseAsTrunkParent = apiError(
  409,
  'PortInUseAsTrunkParent',
  (port: string, trunk: string) => `Port ${port} is the parent of trunk ${trunk}: delete the trunk first.`,
);
