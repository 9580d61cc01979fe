export * from './agents/dhcp-hosts.routes.js';
export * from './ml2.module.js';
export * from './networks/network-lifecycle.js';
export * from './networks/networks.handler.js';
export * from './ports/ports.handler.js';
export * from './subnets/subnet-lifecycle.js';
export * from './subnets/subnets.handler.js';
