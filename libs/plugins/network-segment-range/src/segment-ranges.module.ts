import { NetworksModule } from '@deuteron/core/networks';
import { Module } from '@nestjs/common';
import { DefaultRanges } from './default-ranges.js';
import { SegmentRangesHandler } from './segment-ranges.handler.js';

@Module({ imports: [NetworksModule], providers: [DefaultRanges, SegmentRangesHandler] })
export class SegmentRangesModule {}
