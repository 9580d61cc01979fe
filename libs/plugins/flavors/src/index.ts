export * from './flavors.js';
export * from './flavors.module.js';
export * from './plugin.js';
