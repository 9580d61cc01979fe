export * from './errors.js';
export * from './network-hooks.js';
export * from './network.resource.js';
export * from './networks.module.js';
export * from './networks.js';
export * from './provider-segments.js';
export { SegmentRanges } from './segments/segment-ranges.js';
export * from './segments/segment-types.js';
export * from './segments/segments.js';
