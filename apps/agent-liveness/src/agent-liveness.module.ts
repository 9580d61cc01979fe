import { AgentReportsModule, OvnLivenessModule } from '@deuteron/ovn/liveness';
import { PlacementModule } from '@deuteron/ovn/placement';
import { Module } from '@nestjs/common';

@Module({ imports: [AgentReportsModule, PlacementModule, OvnLivenessModule] })
export class AgentLivenessModule {}
