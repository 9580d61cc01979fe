import { Config } from '@deuteron/platform/runtime';
import { checkRoutersCanRun } from './start-check.js';

const start =
  (drivers, ...plugins) =>
  () =>
    checkRoutersCanRun(Config.fromText(`[ml2]\nmechanism_drivers = ${drivers}`), {
      chosen: plugins.map((name) => ({ plugin: 'router', names: [name] })),
    });

it('runs routers on L3 agents only with Open vSwitch, and as the only router plugin', () => {
  expect(start('openvswitch,sriovnicswitch', 'router')).not.toThrow();
  expect(start('ovn,sriovnicswitch', 'router')).toThrow('names router, which needs openvswitch');
  expect(start('ovn,openvswitch', 'ovn-router', 'router')).toThrow('names ovn-router and router');
});
