export { attachPolicies, changePolicy, holdPolicies } from './attachments.js';
export { checkFitsPort, passesSwitch, type Plugging } from './enforcement.js';
export * from './guarantee-admission.js';
export * from './network-policies.js';
export * from './qos.module.js';
export * from './resource-requests.js';
