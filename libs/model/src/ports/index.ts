export * from './entities.js';
export * from './nova-plug.js';
