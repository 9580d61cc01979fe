export { checkNotInTrunk } from './members.js';
export * from './trunks.module.js';
