export * from './address-types.js';
export * from './attributes.js';
export * from './common.module.js';
export * from './listing.js';
export * from './rules.js';
export * from './sharing.js';
export { configuredComponents } from './features/components.js';
export { checkTagCount } from './tags.routes.js';
export * from './culprits.js';
