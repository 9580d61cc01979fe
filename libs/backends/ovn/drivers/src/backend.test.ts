import { Backends } from '@deuteron/core/backends';
import { Config } from '@deuteron/platform/runtime';
import { OVN_BACKEND } from './backend.js';

const backendsOf = (plugins, drivers) =>
  new Backends(Config.fromText(`[DEFAULT]\nservice_plugins = ${plugins}\n[ml2]\nmechanism_drivers = ${drivers}`), [
    OVN_BACKEND,
  ]);

it.each(['ovn-router', 'ovn-vpnaas'])('stops the start for %s without the ovn mechanism driver', (plugin) => {
  expect(() => backendsOf(plugin, '')).toThrow(`names ${plugin}, which needs ovn in [ml2] mechanism_drivers`);
});

it('runs only the plugins that are named, by any of their names', () => {
  const { chosen } = backendsOf('qos,neutron.services.ovn_l3.plugin.OVNL3RouterPlugin', 'ovn').servicePlugins;

  expect(chosen.map(({ plugin }) => plugin)).toEqual(['router']);
});
