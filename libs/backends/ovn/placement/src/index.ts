export * from './ovn-bandwidth.module.js';
