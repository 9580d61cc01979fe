import type { Plugin } from '@deuteron/core/extensions';
import { SegmentRangesModule } from './segment-ranges.module.js';

const EXTENSIONS = [
  {
    extensions: [
      [
        'network-segment-range',
        'Neutron Network Segment Range',
        '2018-11-29T00:00:00-00:00',
        'Ranges of segment ids, shared or for one project.',
      ],
    ],
  },
] as const;

declare module '@deuteron/core/extensions' {
  interface Plugins {
    network_segment_range: { extensions: typeof EXTENSIONS };
  }
}

export const networkSegmentRangePlugin: Plugin = {
  name: 'network_segment_range',
  extensions: EXTENSIONS,
  module: SegmentRangesModule,
};
