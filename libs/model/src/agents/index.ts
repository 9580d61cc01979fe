export * from './chassis.js';
export * from './entities.js';
export * from './options.js';
export * from './projection.js';
export * from './segment-hosts.js';
export * from './services.js';
export * from './rpc-agents.js';
