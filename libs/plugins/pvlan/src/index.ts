export { communityId, communityIn, type Community } from './communities.js';
export * from './plugin.js';
