import { NetworksModule } from '@deuteron/core/networks';
import { Module } from '@nestjs/common';
import { SegmentsHandler } from './segments.handler.js';

@Module({ imports: [NetworksModule], providers: [SegmentsHandler] })
export class SegmentsModule {}
