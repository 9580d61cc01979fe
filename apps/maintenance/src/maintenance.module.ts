import { DesignateModule } from '@deuteron/integrations/designate';
import { NotificationsModule } from '@deuteron/integrations/notifications';
import { Module } from '@nestjs/common';
import { CensusModule } from './census/census.module.js';
import { OvnRepairModule } from './ovn-repair/ovn-repair.module.js';

@Module({ imports: [NotificationsModule, DesignateModule, CensusModule, OvnRepairModule] })
export class MaintenanceModule {}
