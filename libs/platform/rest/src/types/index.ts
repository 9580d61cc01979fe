export * from './composites.js';
export * from './scalars.js';
export * from './type.js';
