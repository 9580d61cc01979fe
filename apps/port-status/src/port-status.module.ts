import { AGENTS_BACKEND } from '@deuteron/backends/agents/drivers';
import { OVN_BACKEND } from '@deuteron/backends/ovn/drivers';
import { Backends, BackendsModule } from '@deuteron/core/backends';
import { NovaEventsModule } from '@deuteron/integrations/nova';
import type { Config } from '@deuteron/platform/runtime';
import { Module, type DynamicModule } from '@nestjs/common';
import { LastEventCleanup } from './last-event-cleanup.js';
import { OvnPortStatusModule } from './ovn-port-status.module.js';

@Module({ imports: [NovaEventsModule], providers: [LastEventCleanup] })
export class PortStatusModule {
  static of(config: Config): DynamicModule {
    const backends = new Backends(config, [OVN_BACKEND, AGENTS_BACKEND]);
    return {
      module: PortStatusModule,
      imports: [BackendsModule.of(backends), ...(backends.uses(OVN_BACKEND) ? [OvnPortStatusModule] : [])],
    };
  }
}
