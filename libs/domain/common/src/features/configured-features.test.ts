import { Config } from '@deuteron/platform/runtime';
import { ConfiguredFeatures } from './configured-features.js';

const featuresOf = (ini) => new ConfiguredFeatures(Config.fromText(ini));

it.each([
  ['[DEFAULT]\nservice_plugins = ovn-router,firewall_v2', /service_plugins.*firewall_v2/],
  ['[ml2]\nextension_drivers = port_security,pvlan', /extension_drivers.*pvlan/],
])('stops the start for what it lacks, by name', (ini, message) => {
  expect(() => featuresOf(ini)).toThrow(message);
});

it('knows a plugin by its class, and that a DNS driver includes the simpler ones', () => {
  const features = featuresOf(`
[DEFAULT]
service_plugins = neutron.services.trunk.plugin.TrunkPlugin
[ml2]
extension_drivers = dns_domain_ports`);

  expect(['trunk', 'dns-integration', 'dns-domain-ports'].filter((alias) => !features.has(alias))).toEqual([]);
  expect(['qos', 'subnet-dns-publish-fixed-ip'].filter((alias) => features.has(alias))).toEqual([]);
});
