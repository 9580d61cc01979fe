export * from './port-state.js';
export * from './status-writer.js';
export * from './transitions.js';
