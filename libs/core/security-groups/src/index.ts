export * from './errors.js';
export * from './groups/memberships.js';
export { SecurityGroups } from './groups/security-groups.js';
export { deleteLogs } from './logs/coverage.js';
export * from './security.module.js';
