export * from './ovn-observer.js';
export * from './port-updates.js';
