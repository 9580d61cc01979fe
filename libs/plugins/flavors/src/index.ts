export * from './flavors.js';
export * from './flavors.module.js';
