import 'reflect-metadata';
import { Config } from '@deuteron/platform/runtime';
import { settingsFrom } from './options.js';

const driver = (name: string) => `[vpnagent]\nvpn_device_driver = neutron_vpnaas.services.vpn.device_drivers.${name}\n`;
const settings = (ini: string) => settingsFrom(Config.fromText(ini));

it("reads Neutron's ovn_vpn_agent.ini", () => {
  expect(settings('')).toMatchObject({ daemon: 'strongswan', folder: '/var/lib/neutron/ipsec', intervalMs: 60_000 });
  expect(
    settings(
      `${driver('ovn_ipsec.OvnLibreSwanDriver')}[ipsec]\nconfig_base_dir = $state_path/vpn\n[DEFAULT]\nstate_path = /srv`,
    ),
  ).toMatchObject({
    daemon: 'libreswan',
    programs: '/usr/libexec/ipsec',
    folder: '/srv/vpn',
  });
});

it.each([
  [driver('strongswan_ipsec.StrongSwanDriver'), 'vpn_device_driver'],
  [`[ipsec]\nconfig_base_dir = /${'x'.repeat(54)}`, 'at most 54 bytes'],
  [`${driver('ovn_ipsec.OvnLibreSwanDriver')}[deuteron]\nipsec_in_userspace = true`, 'needs strongSwan'],
])('refuses to start with %j', (ini, complaint) => {
  expect(() => settings(ini)).toThrow(complaint);
});
