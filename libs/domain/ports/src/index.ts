export { isBound } from './binding/binding.js';
export * from './errors.js';
export * from './nova.js';
export * from './port.resource.js';
export { fixedIps } from './port-types.js';
export * from './ports.js';
export * from './ports.module.js';
export * from './nesting.js';
export { isSwitched } from './binding/ovn-driver.js';
