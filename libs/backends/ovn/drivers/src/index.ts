export * from './backend.js';
export { MetadataOptions, MetadataPorts } from './ml2/metadata-ports.js';
export { DistributionOptions } from './router/options.js';
