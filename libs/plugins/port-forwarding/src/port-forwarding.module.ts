import { PortsModule } from '@deuteron/core/ports';
import { RoutingModule } from '@deuteron/plugins/router';
import { Module } from '@nestjs/common';
import { PortForwardings } from './port-forwardings.js';

@Module({ imports: [PortsModule, RoutingModule], providers: [PortForwardings], exports: [PortForwardings] })
export class PortForwardingModule {}
