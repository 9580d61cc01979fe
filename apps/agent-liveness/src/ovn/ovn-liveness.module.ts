import { Liveness } from '@deuteron/backends/ovn/liveness';
import { BusModule } from '@deuteron/bus';
import { Module } from '@nestjs/common';
import { OvnAgentsController } from './ovn-agents.controller.js';

@Module({ imports: [BusModule], providers: [Liveness], controllers: [OvnAgentsController] })
export class OvnLivenessModule {}
