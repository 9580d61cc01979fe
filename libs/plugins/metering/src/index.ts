export * from './entities.js';
export * from './plugin.js';
