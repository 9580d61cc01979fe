export * from './backend.js';
export * from './entities.js';
export * from './events.js';
export { KEY_LENGTH, mirrorKeyOf, tunnelsOf } from './mirrors/stored.js';
export * from './plugin.js';
export * from './services/reports.js';
export { vlansOf } from './services/vlans.js';
