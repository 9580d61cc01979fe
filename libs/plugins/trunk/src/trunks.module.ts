import { NetworksModule } from '@deuteron/core/networks';
import { PortsModule } from '@deuteron/core/ports';
import { Module } from '@nestjs/common';
import { SubportRoutes } from './subports.routes.js';
import { Trunks } from './trunks.js';

@Module({ imports: [NetworksModule, PortsModule], providers: [Trunks, SubportRoutes] })
export class TrunksModule {}
