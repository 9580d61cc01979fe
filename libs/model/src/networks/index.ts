export * from './addressed-segments.js';
export * from './entities.js';
export * from './mechanisms.js';
export * from './options.js';
export * from './segment-ranges.js';
