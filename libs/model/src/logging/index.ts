export * from './entities.js';
export * from './keys.js';
