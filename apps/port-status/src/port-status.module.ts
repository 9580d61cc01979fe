import { NovaEventsModule } from '@deuteron/integrations/nova';
import { Module } from '@nestjs/common';
import { OvnPortStatusModule } from './ovn-port-status.module.js';

@Module({ imports: [NovaEventsModule, OvnPortStatusModule] })
export class PortStatusModule {}
