import { DvrMacs, L2Population, Rebinding, TunnelEndpoints } from '@deuteron/backends/agents/ml2';
import { AddressingModule } from '@deuteron/core/addressing';
import { NetworksModule } from '@deuteron/core/networks';
import { PortsModule } from '@deuteron/core/ports';
import { BusModule } from '@deuteron/bus';
import { Module } from '@nestjs/common';
import { DvrController } from './dvr.controller.js';
import { OvsController } from './ovs.controller.js';

@Module({
  imports: [BusModule, AddressingModule, NetworksModule, PortsModule],
  controllers: [OvsController, DvrController],
  providers: [DvrMacs, L2Population, Rebinding, TunnelEndpoints],
})
export class OvsRpcModule {}
