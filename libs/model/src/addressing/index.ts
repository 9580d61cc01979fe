export * from './entities.js';
export * from './dns-names.js';
export * from './port-label.js';
export * from './label-repair.js';
