import { PlacementModule } from '@deuteron/integrations/placement';
import { Module } from '@nestjs/common';
import { OvnLivenessModule } from './ovn/ovn-liveness.module.js';
import { AgentReportsModule } from './reports/agent-reports.module.js';

@Module({ imports: [AgentReportsModule, PlacementModule, OvnLivenessModule] })
export class AgentLivenessModule {}
