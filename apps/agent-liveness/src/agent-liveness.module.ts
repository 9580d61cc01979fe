import { AGENTS_BACKEND } from '@deuteron/backends/agents/drivers';
import { agentBandwidth } from '@deuteron/backends/agents/placement';
import { OVN_BACKEND } from '@deuteron/backends/ovn/drivers';
import { ovnBandwidth } from '@deuteron/backends/ovn/placement';
import { Backends, BackendsModule } from '@deuteron/core/backends';
import { PlacementModule } from '@deuteron/integrations/placement';
import type { Config } from '@deuteron/platform/runtime';
import { Module, type DynamicModule } from '@nestjs/common';
import { OvnLivenessModule } from './ovn/ovn-liveness.module.js';
import { AgentReportsModule } from './reports/agent-reports.module.js';

@Module({ imports: [AgentReportsModule] })
export class AgentLivenessModule {
  static of(config: Config): DynamicModule {
    const backends = new Backends(config, [OVN_BACKEND, AGENTS_BACKEND]);
    const hasOvn = backends.uses(OVN_BACKEND);
    return {
      module: AgentLivenessModule,
      imports: [
        BackendsModule.of(backends),
        PlacementModule.of([agentBandwidth, ...(hasOvn ? [ovnBandwidth] : [])]),
        ...(hasOvn ? [OvnLivenessModule] : []),
      ],
    };
  }
}
