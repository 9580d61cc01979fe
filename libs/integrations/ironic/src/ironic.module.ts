import { BusModule } from '@deuteron/bus';
import { Module } from '@nestjs/common';
import { IronicController, IronicRelay } from './ironic-relay.js';

@Module({ imports: [BusModule], providers: [IronicRelay], controllers: [IronicController] })
export class IronicModule {}
