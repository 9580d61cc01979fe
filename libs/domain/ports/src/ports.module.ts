import { AddressingModule } from '@deuteron/domain/addressing';
import { SecurityModule } from '@deuteron/domain/security';
import { Module } from '@nestjs/common';
import { AddressPairs } from './address-pairs.js';
import { Binder } from './binding/binder.js';
import { Bindings } from './binding/bindings.js';
import { OvnDriver } from './binding/ovn-driver.js';
import { PortNames } from './dns/port-names.js';
import { Macs } from './macs.js';
import { PortCreator } from './port-creator.js';
import { PortReader } from './port-reader.js';
import { PortUpdater } from './port-updater.js';
import { Ports } from './ports.js';

@Module({
  imports: [AddressingModule, SecurityModule],
  providers: [Ports, PortReader, PortCreator, PortUpdater, AddressPairs, Macs, PortNames, Binder, OvnDriver, Bindings],
  exports: [Ports],
})
export class PortsModule {}
