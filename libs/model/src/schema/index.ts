export * from './agent-reports.js';
export { ALEMBIC_HEADS, foreignHeads, readHeads, type Ask } from './heads.js';
export * from './start-check.js';
export * from './upgrade.js';
