import { CensusModule, DesignateModule, NotificationsModule, OvnRepairModule } from '@deuteron/ovn/maintenance';
import { Module } from '@nestjs/common';

@Module({ imports: [NotificationsModule, DesignateModule, CensusModule, OvnRepairModule] })
export class MaintenanceModule {}
