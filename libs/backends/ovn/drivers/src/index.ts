export * from './backend.js';
export * from './vpn/vpn-gateways.js';
