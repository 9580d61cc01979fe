import type { Plugin } from '@deuteron/core/extensions';
import { SegmentsModule } from './segments.module.js';

const EXTENSIONS = [
  {
    extensions: [
      [
        'ip_allocation',
        'IP Allocation',
        '2016-06-10T23:00:00-00:00',
        'Whether the addresses of a port wait for its host.',
      ],
      ['l2_adjacency', 'L2 Adjacency', '2016-04-12T16:00:00-00:00', 'Whether a network is one broadcast domain.'],
      ['segment', 'Segment', '2016-02-24T17:00:00-00:00', 'The segments of routed networks.'],
      [
        'segments-peer-subnet-host-routes',
        'Segments peer-subnet host routes',
        '2018-06-12',
        'Host routes between the subnets of a routed network.',
      ],
      [
        'standard-attr-segment',
        'Standard Attribute Segment Extension',
        '2018-04-09',
        'Standard attributes on segments.',
      ],
      [
        'subnet-segmentid-writable',
        'Subnet SegmentID (writable)',
        '2018-03-12T00:00:00-00:00',
        'Attaching an existing subnet to a segment.',
      ],
    ],
  },
] as const;

declare module '@deuteron/core/extensions' {
  interface Plugins {
    segments: { extensions: typeof EXTENSIONS };
  }
}

export const segmentsPlugin: Plugin = {
  name: 'segments',
  otherNames: ['neutron.services.segments.plugin.Plugin'],
  extensions: EXTENSIONS,
  module: SegmentsModule,
};
