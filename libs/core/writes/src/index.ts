export * from './common.module.js';
