import type { Plugin } from '@deuteron/core/extensions';
import { AutoAllocateModule } from './auto-allocate.module.js';

const EXTENSIONS = [
  {
    needs: 'plugin:router',
    extensions: [
      [
        'auto-allocated-topology',
        'Auto Allocated Topology Services',
        '2016-01-01T00:00:00-00:00',
        'A ready network and router for a project, on request.',
      ],
    ],
  },
] as const;

declare module '@deuteron/core/extensions' {
  interface Plugins {
    auto_allocate: { extensions: typeof EXTENSIONS };
  }
}

export const autoAllocatePlugin: Plugin = {
  name: 'auto_allocate',
  extensions: EXTENSIONS,
  alwaysOn: true,
  module: AutoAllocateModule,
};
