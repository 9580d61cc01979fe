export * from './entities.js';
export * from './options.js';
