import type { Plugin } from '@deuteron/core/extensions';
import { PortsModule } from '@deuteron/core/ports';
import { Module } from '@nestjs/common';
import { ENTITIES } from './entities.js';
import { TapMirrorHandler } from './mirrors/mirror.handler.js';
import { TapPortHooks, TapRemoval } from './removal.js';
import { SCHEMA } from './schema.js';
import { TapFlowHandler } from './services/flow.handler.js';
import { TapServiceHandler } from './services/service.handler.js';

const EXTENSIONS = [
  { extensions: [['taas', 'Neutron Tap as a Service', '2015-01-14', "Copies ports' traffic to another port."]] },
  {
    dependsOnBackend: true,
    extensions: [
      [
        'taas-vlan-filter',
        'VLAN filtering for Neutron Tap as a Service',
        '2018-01-14',
        'Copies only some VLANs of an SR-IOV port.',
      ],
    ],
  },
] as const;

const MIRROR_EXTENSIONS = [
  {
    extensions: [
      [
        'tap-mirror',
        'Tap as a Service GRE or ERSPAN mirror',
        '2023-05-05T11:45:00-00:00',
        "Copies a port's traffic into a tunnel.",
      ],
    ],
  },
  {
    dependsOnBackend: true,
    extensions: [
      [
        'tap-mirror-both-direction',
        'Tap as a Service mirror with BOTH direction support',
        '2025-12-15T11:45:00-00:00',
        'Copies both directions into one tunnel.',
      ],
    ],
  },
] as const;

declare module '@deuteron/core/extensions' {
  interface Plugins {
    taas: { extensions: typeof EXTENSIONS };
    tapmirror: { extensions: typeof MIRROR_EXTENSIONS };
  }
}

@Module({
  imports: [PortsModule],
  providers: [TapFlowHandler, TapMirrorHandler, TapRemoval, TapServiceHandler],
  exports: [TapRemoval],
})
class TaasModule {}

export const taasPlugin = {
  name: 'taas',
  otherNames: ['neutron_taas.services.taas.taas_plugin.TaasPlugin'],
  needsBackend: true,
  extensions: EXTENSIONS,
  entities: ENTITIES,
  schema: SCHEMA,
  module: TaasModule,
  hooks: [TapPortHooks],
} as const satisfies Plugin;

/** Its table, its handler and its backend are those of `taas`. */
export const tapMirrorPlugin: Plugin = {
  name: 'tapmirror',
  otherNames: ['neutron_taas.services.taas.tap_mirror_plugin.TapMirrorPlugin'],
  extensions: MIRROR_EXTENSIONS,
};
