import { apiError } from '@deuteron/platform/rest';

export const NotAPrivateVlan = apiError(
  400,
  'PVLANNotEnabledOnNetwork',
  (id: string) => `Network ${id} is no private VLAN: set its pvlan before a port's pvlan_type or pvlan_community.`,
);
export const CommunityOfOtherType = apiError(
  400,
  'PVLANCannotSetCommunityName',
  (type: string) => `Only a port whose pvlan_type is community takes a pvlan_community, and this one is ${type}.`,
);
export const CommunityRequired = apiError(
  400,
  'PVLANCommunityNameRequired',
  () => 'A port whose pvlan_type is community needs a pvlan_community.',
);
export const PortSecurityRequired = apiError(
  400,
  'PVLANPortSecurityDisabled',
  (ports: string) => `Every port of a private VLAN needs port security, which would be off on ${ports}.`,
);
export const NetworkSecurityRequired = apiError(
  400,
  'PVLANNetworkPortSecurityDisabled',
  () => 'A network with pvlan needs port_security_enabled.',
);
export const PortBypassesSwitch = apiError(
  400,
  'PVLANUnsupportedType',
  (type: string, vnicType: string) =>
    `The pvlan_type ${type} cannot be enforced on this ${vnicType} port, whose packets do not pass the switch that filters them.`,
);
