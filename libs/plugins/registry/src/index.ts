export * from './domain.module.js';
export * from './plugins.js';
