import {
  DhcpCasts,
  DhcpNetworks,
  DhcpPorts,
  DhcpScheduler,
  Provisioning,
  SriovCasts,
} from '@deuteron/backends/agents/ml2';
import { AddressingModule } from '@deuteron/core/addressing';
import { AgentsModule } from '@deuteron/core/agents';
import { NetworksModule } from '@deuteron/core/networks';
import { PortsModule } from '@deuteron/core/ports';
import { QuotasModule } from '@deuteron/core/quotas';
import { CommonModule } from '@deuteron/core/writes';
import { Module } from '@nestjs/common';
import { ChangeRelay } from './change-relay.js';
import { DevicesController } from './devices.controller.js';
import { DhcpController } from './dhcp.controller.js';
import { PeriodicTask } from './periodic-task.js';
import { QosController } from './qos.controller.js';

@Module({
  imports: [CommonModule, AddressingModule, AgentsModule, NetworksModule, PortsModule, QuotasModule],
  controllers: [DhcpController, DevicesController, QosController, ChangeRelay],
  providers: [DhcpCasts, DhcpNetworks, DhcpPorts, DhcpScheduler, PeriodicTask, Provisioning, SriovCasts],
})
export class RpcServerModule {}
