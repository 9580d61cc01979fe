export * from './components.js';
export * from './configured-features.js';
export * from './discovery.routes.js';
export * from './extension-group.js';
export * from './extensions.module.js';
export * from './hooks.js';
