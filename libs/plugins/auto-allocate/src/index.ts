export * from './topologies.js';
export * from './topology.routes.js';
