export * from './chassis-settings.js';
export * from './databases.js';
export * from './names.js';
export { NORTHBOUND } from './northbound.generated.js';
export { OvnConnectionOptions, OvsdbLivenessOptions } from './options.js';
export { SOUTHBOUND } from './southbound.generated.js';
export { VSWITCH } from './vswitch.generated.js';
