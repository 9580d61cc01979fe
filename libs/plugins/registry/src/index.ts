export * from './domain.module.js';
