import { AGENTS_BACKEND } from '@deuteron/backends/agents/drivers';
import { OVN_BACKEND } from '@deuteron/backends/ovn/drivers';
import { BusModule, IronicOptions } from '@deuteron/bus';
import { Backends } from '@deuteron/core/backends';
import { DesignateModule } from '@deuteron/integrations/designate';
import { IronicModule } from '@deuteron/integrations/ironic';
import { NotificationsModule } from '@deuteron/integrations/notifications';
import type { Config } from '@deuteron/platform/runtime';
import { Module, type DynamicModule } from '@nestjs/common';
import { CensusModule } from './census/census.module.js';
import { OvnRepairModule } from './ovn-repair/ovn-repair.module.js';
import { PortLabelRepair } from './port-label-repair.js';

@Module({ imports: [BusModule, NotificationsModule, DesignateModule, CensusModule], providers: [PortLabelRepair] })
export class MaintenanceModule {
  static of(config: Config): DynamicModule {
    const backends = new Backends(config, [OVN_BACKEND, AGENTS_BACKEND]);
    return {
      module: MaintenanceModule,
      imports: [
        ...(backends.uses(OVN_BACKEND) ? [OvnRepairModule] : []),
        ...(config.get(IronicOptions).enable_notifications ? [IronicModule] : []),
      ],
    };
  }
}
