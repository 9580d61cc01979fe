import { Module } from '@nestjs/common';
import { Networks } from './networks.js';
import { SegmentRanges } from './segments/segment-ranges.js';
import { SegmentTypes } from './segments/segment-types.js';
import { Segments } from './segments/segments.js';

@Module({
  providers: [Networks, Segments, SegmentTypes, SegmentRanges],
  exports: [Networks, SegmentRanges, SegmentTypes, Segments],
})
export class NetworksModule {}
