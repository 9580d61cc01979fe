export * from './entities.js';
export * from './lifecycle.js';
export * from './ovn-keys.js';
export * from './guards.js';
