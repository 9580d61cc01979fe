import { BusModule } from '@deuteron/bus';
import { Module } from '@nestjs/common';
import { Maintenance } from './maintenance.js';
import { NotificationRelay } from './notification-relay.js';
import { RelayController } from './relay.controller.js';

@Module({ imports: [BusModule], providers: [Maintenance, NotificationRelay], controllers: [RelayController] })
export class MaintenanceModule {}
