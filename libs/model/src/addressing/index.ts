export * from './entities.js';
export * from './dns-names.js';
export * from './port-label.js';
