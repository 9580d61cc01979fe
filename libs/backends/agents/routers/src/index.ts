export * from './agent-gateways.js';
export * from './l3-agents.js';
export * from './notifications/events.js';
export * from './router-failover.js';
export * from './router-hosts.js';
export * from './router.module.js';
export * from './router-scheduler.js';
export * from './vrrp-states.js';
