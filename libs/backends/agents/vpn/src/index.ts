export * from './vpn.module.js';
