export * from './entities.js';
export * from './guarantees.js';
export * from './keys.js';
export * from './rules.js';
