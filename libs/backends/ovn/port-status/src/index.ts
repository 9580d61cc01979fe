export * from './ovn-observer.js';
export * from './port-store.js';
export * from './verdict.js';
