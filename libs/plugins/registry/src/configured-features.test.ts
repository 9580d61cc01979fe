import { ConfiguredFeatures, InstalledPlugins, PluginBackends } from '@deuteron/core/extensions';
import { Config } from '@deuteron/platform/runtime';
import { PLUGINS } from './plugins.js';

const routers = [{ plugin: 'router', names: ['ovn-router'], aliases: () => ['router-enable-snat'] }];
const backends = new PluginBackends(routers, routers, ['qinq', 'vlan-transparent']);
const featuresOf = (ini) => new ConfiguredFeatures(Config.fromText(ini), new InstalledPlugins(PLUGINS), backends);

it.each([
  ['[DEFAULT]\nservice_plugins = ovn-router,bgpvpn', /service_plugins.*bgpvpn/],
  ['[DEFAULT]\nservice_plugins = router', /service_plugins.*router, which is not among ovn-router/],
  ['[DEFAULT]\nipam_driver = infoblox', /ipam_driver.*infoblox/],
  ['[DEFAULT]\nnetwork_scheduler_driver = ours.Scheduler', /network_scheduler_driver.*ours.Scheduler/],
  ['[DEFAULT]\nconfig_source = vault', /config_source.*vault/],
  ['[keystone_authtoken]\nenforce_token_bind = required', /enforce_token_bind.*required/],
  ['[keystone_authtoken]\nenforce_token_bind = kerberos', /enforce_token_bind.*kerberos/],
])('stops the start for what it lacks, by name', (ini, message) => {
  expect(() => featuresOf(ini)).toThrow(message);
});

it('skips an extension driver that Neutron would not find either', () => {
  expect(featuresOf('[ml2]\nextension_drivers = port_forwarding,port_security').has('port-security')).toBe(true);
});

it('knows a plugin by its class, and that a DNS driver includes the simpler ones', () => {
  const features = featuresOf(`
[DEFAULT]
service_plugins = neutron.services.trunk.plugin.TrunkPlugin
[ml2]
extension_drivers = dns_domain_ports,fwaas_v2`);

  expect(['trunk', 'dns-integration', 'dns-domain-ports'].filter((alias) => !features.has(alias))).toEqual([]);
  expect(['qos', 'subnet-dns-publish-fixed-ip'].filter((alias) => features.has(alias))).toEqual([]);
});

it.each([
  ['vlan_transparent = false', ['vlan-transparent']],
  ['vlan_qinq = false', ['qinq']],
  ['filter_validation = false', ['filter-validation']],
  ['vlan_transparent = true\nipam_driver = internal\n[keystone_authtoken]\nenforce_token_bind = permissive', []],
  [
    '[SECURITYGROUP]\nenable_security_group = False',
    [
      'address-group',
      'allowed-address-pairs',
      'rbac-security-groups',
      'security-group',
      'security-groups-default-statefulness',
      'security-groups-normalized-cidr',
      'security-groups-remote-address-group',
      'security-groups-rules-belongs-to-default-sg',
      'security-groups-shared-filtering',
      'stateful-security-group',
    ],
  ],
])('withdraws extensions for %j', (options, withdrawn) => {
  const features = featuresOf(`[DEFAULT]\n${options}`);
  const usual = featuresOf('').advertised.map(({ alias }) => alias);

  expect(usual.filter((alias) => !features.has(alias))).toEqual(withdrawn);
});

it('offers QoS for floating IPs only where there are routers', () => {
  const offered = (plugins) => featuresOf(`[DEFAULT]\nservice_plugins = ${plugins}`).has('qos-fip');

  expect([offered('qos'), offered('qos,ovn-router')]).toEqual([false, true]);
});

it('offers, of the extensions that depend on the backend, those that it serves', () => {
  const features = featuresOf('[DEFAULT]\nservice_plugins = ovn-router');

  expect(['router', 'router-enable-snat', 'external-gateway-multihoming'].map((alias) => features.has(alias))).toEqual([
    true,
    true,
    false,
  ]);
});
