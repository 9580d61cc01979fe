export * from './designate.module.js';
