export * from './domain.module.js';
export * from './plugins.js';
export { schemasFor } from './schemas.js';
