export * from './errors.js';
export * from './groups/memberships.js';
export { SecurityGroups } from './groups/security-groups.js';
export * from './references.js';
export * from './security.module.js';
export * from './groups/security-group-hooks.js';
