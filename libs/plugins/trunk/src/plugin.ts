import type { Plugin } from '@deuteron/core/extensions';
import { TrunkRow } from '@deuteron/model';
import { TrunkDetails, TrunkPortHooks } from './hooks.js';
import { TrunksModule } from './trunks.module.js';

const EXTENSIONS = [
  {
    extensions: [
      ['trunk', 'Trunk Extension', '2016-01-01', 'Several networks on one port, told apart by VLAN.'],
      ['trunk-details', 'Trunk port details', '2016-01-01', 'The trunk of a port, shown with it.'],
    ],
  },
] as const;

const QUOTAS = {
  trunk: { tables: [TrunkRow] },
} as const;

declare module '@deuteron/core/extensions' {
  interface Plugins {
    trunk: { extensions: typeof EXTENSIONS; quotas: typeof QUOTAS };
  }
}

export const trunkPlugin: Plugin = {
  name: 'trunk',
  otherNames: ['neutron.services.trunk.plugin.TrunkPlugin'],
  extensions: EXTENSIONS,
  quotas: QUOTAS,
  module: TrunksModule,
  hooks: [TrunkPortHooks, TrunkDetails],
};
