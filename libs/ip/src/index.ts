export * from './address.js';
export * from './cidr.js';
export * from './mac.js';
export * from './protocols.js';
export * from './ranges.js';
export * from './reverse.js';
