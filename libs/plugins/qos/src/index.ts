export { attachPolicies, changePolicy, holdPolicies } from './attachments.js';
export { qosDriversOf, type Plugging, type QosDriver } from './drivers.js';
export { checkFitsPort, passesSwitch } from './enforcement.js';
export * from './guarantee-admission.js';
export * from './network-policies.js';
export * from './qos.module.js';
export * from './resource-requests.js';
