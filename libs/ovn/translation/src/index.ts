export { CATALOG } from './catalog.js';
export { TRANSLATION_OPTIONS } from './options.js';
