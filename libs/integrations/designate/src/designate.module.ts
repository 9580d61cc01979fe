import { BusModule } from '@deuteron/bus';
import { Module } from '@nestjs/common';
import { DesignateController, DesignateRelay } from './designate-relay.js';

@Module({ imports: [BusModule], providers: [DesignateRelay], controllers: [DesignateController] })
export class DesignateModule {}
