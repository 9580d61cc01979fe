export * from './entities.js';
export * from './dns-names.js';
