export { HostingRequest, VPNAAS, WriteRequest } from './api/vpnaas-client.js';
export * from './connections/connections.js';
export * from './endpoint-groups/endpoint-groups.js';
export * from './errors.js';

export * from './hosting/agent-messages.js';
export * from './hosting/hosted-services.js';
export * from './hosting/statuses.js';
export * from './options.js';
export * from './plugin.js';
export * from './policies/policies.js';
export * from './services/router.js';
export * from './services/services.js';
export * from './vpn-backend.js';
export * from './vpn.module.js';
export { VpnWriter } from './writer.js';
