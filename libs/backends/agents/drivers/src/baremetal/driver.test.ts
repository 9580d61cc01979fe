import { Config } from '@deuteron/platform/runtime';
import { BaremetalDriver } from './driver.js';

const driverWith = (devices: string) =>
  new BaremetalDriver(Config.fromText(`[networking_baremetal]\nenabled_devices = ${devices}`));

it('stops the start for a switch that it would have to configure', () => {
  expect(() => driverWith('leaf1')).toThrow(/enabled_devices.*NETCONF/);
  expect(driverWith('').plugs({ vnic_type: 'baremetal' })).toBe(true);
});
