export * from './entities.js';
export * from './options.js';
export * from './segment-ranges.js';
