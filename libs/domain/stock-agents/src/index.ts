export * from './stock-agents.module.js';
