export * from './address-scopes/address-scope.resource.js';
export * from './address-scopes/address-scopes.js';
export * from './addressing.module.js';
