import type { Plugin } from '@deuteron/core/extensions';
import { IpAvailabilityModule } from './ip-availability.module.js';

const EXTENSIONS = [
  {
    extensions: [
      [
        'network-ip-availability',
        'Network IP Availability',
        '2015-09-24T00:00:00-00:00',
        'Used and total addresses of networks.',
      ],
      [
        'network-ip-availability-details',
        'Network IP Availability Details Extension',
        '2025-10-31T00:00:00-00:00',
        'Used and total addresses, inside and outside allocation pools.',
      ],
    ],
  },
] as const;

declare module '@deuteron/core/extensions' {
  interface Plugins {
    network_ip_availability: { extensions: typeof EXTENSIONS };
  }
}

export const networkIpAvailabilityPlugin: Plugin = {
  name: 'network_ip_availability',
  extensions: EXTENSIONS,
  alwaysOn: true,
  module: IpAvailabilityModule,
};
