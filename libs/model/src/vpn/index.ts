export * from './entities.js';
export * from './tunnel-failure.js';
