export { CensusModule } from './census/census.module.js';
export { DesignateModule } from './designate/designate.module.js';
export { NotificationsModule } from './notifications.module.js';
export { OvnRepairModule } from './ovn-repair.module.js';
