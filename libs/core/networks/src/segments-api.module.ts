import { Module } from '@nestjs/common';
import { NetworksModule } from './networks.module.js';
import { DefaultRanges } from './segment-ranges/default-ranges.js';
import { SegmentRangesHandler } from './segment-ranges/segment-ranges.handler.js';
import { SegmentsHandler } from './segments/segments.handler.js';

/** `/segments` and `/network-segment-ranges`. */
@Module({ imports: [NetworksModule], providers: [DefaultRanges, SegmentRangesHandler, SegmentsHandler] })
export class SegmentsApiModule {}
