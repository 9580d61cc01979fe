export * from './domain.module.js';
export * from './vpn/vpnaas.module.js';
