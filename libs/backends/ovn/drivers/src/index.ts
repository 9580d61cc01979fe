export * from './vpn/vpn-gateways.js';
