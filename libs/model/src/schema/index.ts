export { ALEMBIC_HEADS } from './heads.js';
export * from './start-check.js';
export * from './upgrade.js';
