export * from './entities.js';
export * from './status.js';
