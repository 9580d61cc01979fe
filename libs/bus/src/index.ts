export * from './agents.js';
export * from './bus.module.js';
export * from './destinations.js';
export * from './dispatcher.js';
export * from './topics.js';
export * from './gateways.js';
export * from './repair.js';
export * from './vpn.js';
