import { apiError, notFound } from '@deuteron/platform/rest';

export const QosPolicyNotFound = notFound('QosPolicyNotFound', 'QoS policy');
export const QosRuleNotFound = notFound('QosRuleNotFound', 'QoS rule');
export const QosPolicyInUse = apiError(
  409,
  'QosPolicyInUse',
  (id: string, users: string) => `QoS policy ${id} is used by ${users}: detach it first.`,
);
export const QosPolicyStillShared = apiError(
  409,
  'RbacPolicyInUse',
  (id: string, users: string) => `QoS policy ${id} cannot be unshared: it is in use by ${users}.`,
);
export const QoSPolicyDefaultAlreadyExists = apiError(
  409,
  'QoSPolicyDefaultAlreadyExists',
  (id: string) => `The project has a default QoS policy already, ${id}: unset its is_default first.`,
);
export const PolicyRemoveAuthorizationError = apiError(
  403,
  'PolicyRemoveAuthorizationError',
  (id: string) => `QoS policy ${id} is not open to your project, so only an administrator may detach it.`,
);
export const QoSRulesConflict = apiError(
  409,
  'QoSRulesConflict',
  (type: string, id: string) => `The policy has such a ${type} rule already: change rule ${id} instead.`,
);
export const QoSRuleParameterConflict = apiError(
  409,
  'QoSRuleParameterConflict',
  (id: string, reason: string) => `This conflicts with the policy's rule ${id}: ${reason}.`,
);
export const QosRuleNotSupported = apiError(
  409,
  'QosRuleNotSupported',
  (type: string, port: string, reason: string) => `Rule ${type} is not supported by ${port}: ${reason}.`,
);
export const QosRuleNotSupportedByNetwork = apiError(
  409,
  'QosRuleNotSupportedByNetwork',
  (type: string, network: string) => `Rule ${type} is not supported by ${network}: no mechanism driver can enforce it.`,
);
export const GuaranteeInUse = apiError(
  501,
  'NotImplementedError',
  (ports: string) =>
    `A minimum rule cannot change while Placement tracks it for the server behind ${ports}: attach another policy instead.`,
);
export const QosPlacementAllocationUpdateConflict = apiError(
  409,
  'QosPlacementAllocationUpdateConflict',
  () =>
    "The new minimum would exceed the capacity available on a server's host: choose a smaller one, or move the server first.",
);
export const PlacementAllocationRpNotExists = apiError(
  400,
  'PlacementAllocationRpNotExists',
  () =>
    "A server's minimum cannot grow, because Placement has no allocation for it on its port's link. If the server is being moved, try again afterwards.",
);
export const PlacementAllocationRemoved = apiError(
  400,
  'PlacementAllocationRemoved',
  () => "A server's minimum cannot grow, because Placement has no allocation for the server. It may have been deleted.",
);
export const PlacementAllocationGenerationConflict = apiError(
  409,
  'PlacementAllocationGenerationConflict',
  () => "The servers' guarantees kept changing while capacity was being reserved, so nothing was changed. Try again.",
);
