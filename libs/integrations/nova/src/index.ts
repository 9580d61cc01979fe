export * from './nova-events.module.js';
export * from './nova-relay.js';
