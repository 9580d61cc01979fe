export * from './errors.js';
export * from './network.resource.js';
export * from './networks.js';
export * from './networks.module.js';
export * from './segments/segments.js';
export * from './segments-api.module.js';
export { SegmentRanges } from './segments/segment-ranges.js';
export * from './network-hooks.js';
