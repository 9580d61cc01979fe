import type { Plugin } from '@deuteron/core/extensions';
import { FlavorsModule } from './flavors.module.js';

const EXTENSIONS = [
  {
    extensions: [
      ['flavors', 'Neutron Service Flavors', '2015-09-17', 'Named choices of service provider.'],
      [
        'service-type',
        'Neutron Service Type Management',
        '2013-01-20T00:00:00-00:00',
        'The configured service providers.',
      ],
    ],
  },
] as const;

declare module '@deuteron/core/extensions' {
  interface Plugins {
    flavors: { extensions: typeof EXTENSIONS };
  }
}

export const flavorsPlugin: Plugin = {
  name: 'flavors',
  extensions: EXTENSIONS,
  alwaysOn: true,
  module: FlavorsModule,
};
