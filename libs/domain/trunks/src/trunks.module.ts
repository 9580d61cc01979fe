import { NetworksModule } from '@deuteron/domain/networks';
import { PortsModule } from '@deuteron/domain/ports';
import { Module } from '@nestjs/common';
import { SubportRoutes } from './subports.routes.js';
import { Trunks } from './trunks.js';

@Module({ imports: [NetworksModule, PortsModule], providers: [Trunks, SubportRoutes] })
export class TrunksModule {}
