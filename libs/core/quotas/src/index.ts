export { OverQuota, Quotas, type Admit } from './quotas.js';
export * from './quotas.module.js';
export type { QuotaResource } from './resources.js';
export { LARGEST_LIMIT } from './options.js';
export * from './limits.js';
