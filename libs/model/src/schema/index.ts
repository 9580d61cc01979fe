export { ALEMBIC_HEADS, readHeads, type Ask } from './heads.js';
export * from './releases.js';
export * from './running-neutron.js';
export * from './start-check.js';
export * from './upgrade.js';
export * from './weak-vpn-policies.js';
