import type { Command } from 'commander';
import { createDbManage } from './db-manage.js';
import { createStatus } from './status.js';
import { createSyncUtil } from './sync-util.js';

/** The programs that deployment tools call. Each has a file in `bin/` that passes its name as the first argument. */
export const NEUTRON_TOOLS = new Map<string | undefined, () => Command>([
  ['neutron-db-manage', createDbManage],
  ['neutron-ovn-db-sync-util', createSyncUtil],
  ['neutron-status', createStatus],
]);
