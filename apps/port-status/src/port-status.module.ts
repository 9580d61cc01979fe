import { NovaEventsModule, OvnPortStatusModule } from '@deuteron/ovn/port-status';
import { Module } from '@nestjs/common';

@Module({ imports: [NovaEventsModule, OvnPortStatusModule] })
export class PortStatusModule {}
