export * from './rbac.module.js';
