import { BusModule } from '@deuteron/bus';
import { Module } from '@nestjs/common';
import { DesignateController, DesignateRelay } from './designate/designate-relay.js';
import { Maintenance } from './maintenance.js';
import { NotificationRelay } from './notification-relay.js';
import { RelayController } from './relay.controller.js';

@Module({
  imports: [BusModule],
  providers: [Maintenance, NotificationRelay, DesignateRelay],
  controllers: [RelayController, DesignateController],
})
export class MaintenanceModule {}
