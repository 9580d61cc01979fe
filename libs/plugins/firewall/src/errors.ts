import { apiError, notFound } from '@deuteron/platform/rest';

export const FirewallRuleNotFound = notFound('FirewallRuleNotFound', 'Firewall rule');
export const FirewallPolicyNotFound = notFound('FirewallPolicyNotFound', 'Firewall policy');
export const FirewallGroupNotFound = notFound('FirewallGroupNotFound', 'Firewall group');

export const PortsWithoutProtocol = apiError(
  400,
  'FirewallRuleWithPortWithoutProtocolInvalid',
  () => 'A rule with a source_port or a destination_port needs the protocol tcp or udp.',
);
export const ProtocolWithoutPorts = apiError(
  400,
  'FirewallRuleInvalidICMPParameter',
  (protocol: string) => `A rule for ${protocol} takes no source_port or destination_port: only tcp and udp do.`,
);
export const FirewallIpAddressConflict = apiError(
  400,
  'FirewallIpAddressConflict',
  (address: string, version: number) => `${address} is no IPv${version} address: change it, or the rule's ip_version.`,
);
export const FirewallRuleInUse = apiError(
  409,
  'FirewallRuleInUse',
  (id: string, policies: string) => `Firewall rule ${id} is in ${policies}: remove it from there first.`,
);
export const FirewallRuleConflict = apiError(
  409,
  'FirewallRuleConflict',
  (id: string) => `Firewall rule ${id} belongs to another project than the policy, and is not shared.`,
);
export const FirewallRuleSharingConflict = apiError(
  404,
  'FirewallRuleSharingConflict',
  (id: string) => `Firewall rule ${id} is not shared, so a shared policy cannot have it.`,
);
export const FirewallRuleAlreadyAssociated = apiError(
  409,
  'FirewallRuleAlreadyAssociated',
  (id: string, policyId: string) =>
    `Firewall rule ${id} is in policy ${policyId} already. To move it, remove it first.`,
);
export const FirewallRuleNotAssociated = apiError(
  400,
  'FirewallRuleNotAssociatedWithPolicy',
  (id: string, policyId: string) => `Firewall rule ${id} is not in policy ${policyId}.`,
);

export const FirewallPolicyInUse = apiError(
  409,
  'FirewallPolicyInUse',
  (id: string, groups: string) => `Firewall policy ${id} is in use by ${groups}.`,
);
export const FirewallPolicyConflict = apiError(
  404,
  'FirewallPolicyConflict',
  (id: string) => `Firewall policy ${id} belongs to another project than the group, and is not shared.`,
);
export const FirewallPolicySharingConflict = apiError(
  409,
  'FirewallPolicySharingConflict',
  (id: string, ruleId: string) => `Firewall policy ${id} cannot be shared until its rule ${ruleId} is.`,
);

export const FirewallGroupInUse = apiError(
  409,
  'FirewallGroupInUse',
  (id: string) => `Firewall group ${id} still has ports: remove them from it first.`,
);
export const FirewallGroupPortInvalid = apiError(
  409,
  'FirewallGroupPortInvalid',
  (id: string) => `Port ${id} is not a router's interface, so it cannot be in a firewall group.`,
);
export const FirewallGroupPortNotSupported = apiError(
  409,
  'FirewallGroupPortNotSupported',
  (id: string) =>
    `Port ${id} is a server's, and OVN's firewall filters only routers' interfaces: use a security group.`,
);
export const FirewallGroupPortInUse = apiError(
  409,
  'FirewallGroupPortInUse',
  (id: string) => `Port ${id} is in another firewall group: remove it from there first.`,
);

export const ReservedName = apiError(
  409,
  'FirewallDefaultParameterExists',
  (name: string) => `The name '${name}' is reserved for a project's default firewall: choose another.`,
);
export const DefaultIsFixed = apiError(
  409,
  'FirewallDefaultObjectUpdateRestricted',
  (what: string) => `${what} belongs to the project's default firewall, and cannot be changed.`,
);
export const FirewallGroupCannotRemoveDefault = apiError(
  409,
  'FirewallGroupCannotRemoveDefault',
  () => "Only an administrator may delete a project's default firewall group.",
);
