export * from './agents-sink.js';
export * from './backend.js';
export * from './sriov-driver.js';
