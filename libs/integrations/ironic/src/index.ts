export * from './ironic.module.js';
