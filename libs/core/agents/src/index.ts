export * from './agent.resource.js';
export * from './agents.js';
export * from './agents.module.js';
export * from './availability-zones.js';
export * from './backend-agents.js';
export * from './dhcp-hosts.js';
