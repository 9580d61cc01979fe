export * from './entities.js';
export * from './nova-plug.js';
export * from './binding-failure.js';
export * from './device-owners.js';
