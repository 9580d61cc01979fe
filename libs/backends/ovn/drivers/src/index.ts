export * from './backend.js';
export * from './vpn/vpn-backend.js';
