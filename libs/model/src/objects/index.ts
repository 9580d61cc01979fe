export * from './entities.js';
export * from './lifecycle.js';
export * from './locks.js';
export * from './ovn-keys.js';
export { sqlNow, type ObjectRow } from './revisions.js';
