import { BusModule } from '@deuteron/bus';
import { PlacementModule } from '@deuteron/ovn/placement';
import { Module } from '@nestjs/common';
import { Liveness } from './liveness.js';
import { OvnAgentsController } from './ovn-agents.controller.js';
import { ReportsController } from './reports.controller.js';
import { Reports } from './reports.js';

@Module({
  imports: [BusModule, PlacementModule],
  providers: [Liveness, Reports],
  controllers: [OvnAgentsController, ReportsController],
})
export class LivenessModule {}
