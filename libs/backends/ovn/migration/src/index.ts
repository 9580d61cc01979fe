export { applyMigration, planMigration } from './migration.js';
export type { MigrationPlan, PlanContext } from './step.js';
export { Writers } from './writers.js';
