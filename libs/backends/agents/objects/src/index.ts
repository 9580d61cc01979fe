import { PORT_FORWARDING } from './forwardings.js';
import { NETWORK, SUBNET } from './networks.js';
import { PORT } from './ports.js';
import { QOS_POLICY } from './qos.js';
import { ADDRESS_GROUP, SECURITY_GROUP, SECURITY_GROUP_RULE } from './security.js';
import { TRUNK } from './trunks.js';

export { ForwardingPushes } from './forwardings.js';
export * from './logs.js';
export * from './object-pushes.js';
export * from './subport-bindings.js';
export { TrunkPushes } from './trunks.js';
export type { ObjectType, VersionedObject } from './versioned.js';

export const PULLED_TYPES = [
  PORT,
  NETWORK,
  SUBNET,
  SECURITY_GROUP,
  SECURITY_GROUP_RULE,
  ADDRESS_GROUP,
  QOS_POLICY,
  TRUNK,
  PORT_FORWARDING,
];
