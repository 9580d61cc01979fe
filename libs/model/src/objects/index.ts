export * from './changes.js';
export * from './entities.js';
export * from './lifecycle.js';
export * from './locks.js';
export { sqlNow, type ObjectRow } from './revisions.js';
export * from './restored.js';
