import { AddressingModule } from '@deuteron/domain/addressing';
import { AgentsModule } from '@deuteron/domain/agents';
import { CommonModule } from '@deuteron/domain/common';
import { NetworksModule } from '@deuteron/domain/networks';
import { PortsModule } from '@deuteron/domain/ports';
import { QuotasModule } from '@deuteron/domain/quotas';
import { Module } from '@nestjs/common';
import { ChangeRelay } from './change-relay.js';
import { DhcpCasts } from './dhcp/dhcp-casts.js';
import { DhcpNetworks } from './dhcp/dhcp-networks.js';
import { DhcpPorts } from './dhcp/dhcp-ports.js';
import { DhcpScheduler } from './dhcp/dhcp-scheduler.js';
import { DhcpController } from './dhcp/dhcp.controller.js';
import { PeriodicTask } from './periodic-task.js';
import { Provisioning } from './provisioning.js';
import { DevicesController } from './sriov/devices.controller.js';
import { QosController } from './sriov/qos.controller.js';
import { SriovCasts } from './sriov/sriov-casts.js';

@Module({
  imports: [CommonModule, AddressingModule, AgentsModule, NetworksModule, PortsModule, QuotasModule],
  controllers: [DhcpController, DevicesController, QosController, ChangeRelay],
  providers: [DhcpCasts, DhcpNetworks, DhcpPorts, DhcpScheduler, PeriodicTask, Provisioning, SriovCasts],
})
export class StockAgentsModule {}
