export * from './entities.js';
export { DEFAULT_GROUP } from './groups/group.resource.js';
export * from './plugin.js';
export { portRangeOf } from './rules/criteria.js';
