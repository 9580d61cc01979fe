export * from './entities.js';
export * from './nova-plug.js';
export * from './binding-failure.js';
export * from './device-owners.js';
export * from './bindings.js';
export * from './dhcp-options.js';
export * from './dhcp-routes.js';
export * from './virtual.js';
