import { AddressingModule } from '@deuteron/core/addressing';
import { NetworksModule } from '@deuteron/core/networks';
import { SecurityModule } from '@deuteron/core/security-groups';
import { Module } from '@nestjs/common';
import { AddressPairs } from './address-pairs.js';
import { Binder } from './binding/binder.js';
import { Bindings } from './binding/bindings.js';
import { DistributedBindings } from './binding/distributed-bindings.js';
import { ExternalDns } from './dns/external-dns.js';
import { PortNames } from './dns/port-names.js';
import { PublishedPorts } from './dns/published-ports.js';
import { Macs } from './macs.js';
import { PortCreator } from './port-creator.js';
import { PortReader } from './port-reader.js';
import { PortUpdater } from './port-updater.js';
import { Ports } from './ports.js';

@Module({
  imports: [AddressingModule, NetworksModule, SecurityModule],
  providers: [
    Ports,
    PortReader,
    PortCreator,
    PortUpdater,
    AddressPairs,
    Macs,
    PortNames,
    PublishedPorts,
    ExternalDns,
    Binder,
    Bindings,
    DistributedBindings,
  ],
  exports: [Ports, PublishedPorts, ExternalDns, DistributedBindings],
})
export class PortsModule {}
