export * from './arp-entries.js';
export * from './distributed-hosts.js';
export * from './floating-ip-statuses.js';
export * from './router-casts.js';
export * from './sync/agent-ports.js';
export * from './sync/agent-routers.js';
export * from './sync/router-sync.js';
export * from './topics.js';
