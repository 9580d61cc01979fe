export { changePolicy } from './attachments.js';
export * from './plugin.js';
