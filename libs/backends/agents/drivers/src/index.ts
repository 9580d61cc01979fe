export * from './agents-sink.js';
export * from './backend.js';
export * from './ml2/events.js';
export * from './ml2/port-hooks.js';
export * from './ovs-agent.js';
export * from './ovs-driver.js';
export * from './sriov-driver.js';
export * from './taas.js';
