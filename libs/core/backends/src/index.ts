export * from './backend.js';
export * from './backends.js';
export * from './mechanism-driver.js';
