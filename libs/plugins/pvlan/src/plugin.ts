import type { Plugin } from '@deuteron/core/extensions';
import { PvlanNetworkHooks } from './network-hooks.js';
import { PvlanPortHooks } from './port-hooks.js';

const EXTENSIONS = [
  {
    extensions: [['pvlan', 'Private VLAN', '2026-02-03', 'Isolated, community and promiscuous ports on one network.']],
  },
] as const;

declare module '@deuteron/core/extensions' {
  interface Plugins {
    pvlan: { extensions: typeof EXTENSIONS };
  }
}

export const pvlanPlugin = {
  name: 'pvlan',
  otherNames: ['neutron.services.pvlan.pvlan_plugin.PVLANPlugin'],
  needsBackend: true,
  extensions: EXTENSIONS,
  hooks: [PvlanNetworkHooks, PvlanPortHooks],
} as const satisfies Plugin;
