import { AddressingModule } from '@deuteron/core/addressing';
import { Ml2Module } from '@deuteron/core/ml2';
import { RoutingModule } from '@deuteron/plugins/router';
import { Module } from '@nestjs/common';
import { Topologies } from './topologies.js';
import { TopologyRoutes } from './topology.routes.js';

@Module({ imports: [AddressingModule, Ml2Module, RoutingModule], providers: [Topologies, TopologyRoutes] })
export class AutoAllocateModule {}
