export * from './components.js';
export * from './configured-features.js';
export { SecurityGroupOptions } from './core-extensions.js';
export * from './discovery.routes.js';
export * from './extensions.module.js';
export * from './hooks.js';
export * from './plugin-backend.js';
export * from './plugin.js';
export * from './shareable.js';
