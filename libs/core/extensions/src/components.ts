import { ListOption, Section, StringOption, type Config } from '@deuteron/platform/runtime';
import { IsIn } from 'class-validator';
import { driver, plugin, type Component } from './extension-group.js';

@Section('DEFAULT')
export class PluginOptions {
  @StringOption('The core plugin. Only ML2 is implemented.')
  @IsIn(['ml2', 'neutron.plugins.ml2.plugin.Ml2Plugin'])
  core_plugin = 'ml2';

  @ListOption(
    'The service plugins to turn on, such as ovn-router, qos and trunk. One that Deuteron lacks stops the start.',
  )
  service_plugins: string[] = [];
}

@Section('ml2')
export class ExtensionDriverOptions {
  @ListOption('The extension drivers to turn on.')
  extension_drivers: string[] = [];
}

/** The other names of each service plugin, as older configurations spell them. */
const PLUGINS: Readonly<Record<string, readonly string[]>> = {
  'ovn-router': ['neutron.services.ovn_l3.plugin.OVNL3RouterPlugin'],
  'ovn-vpnaas': ['neutron_vpnaas.services.vpn.ovn_plugin.VPNOVNDriverPlugin'],
  qos: ['neutron.services.qos.qos_plugin.QoSPlugin'],
  trunk: ['neutron.services.trunk.plugin.TrunkPlugin'],
  segments: ['neutron.services.segments.plugin.Plugin'],
  port_forwarding: ['neutron.services.portforwarding.pf_plugin.PortForwardingPlugin'],
  log: ['neutron.services.logapi.logging_plugin.LoggingPlugin'],
  network_segment_range: [],
  placement: [],
  // These are always on, and may be named all the same.
  auto_allocate: [],
  flavors: [],
  network_ip_availability: [],
  revisions: [],
  tag: [],
  timestamp: [],
};

/** Each includes those before it. */
const DNS_DRIVERS = ['dns', 'dns_domain_ports', 'subnet_dns_publish_fixed_ip', 'dns_domain_keywords'];

const DRIVERS = [
  ...DNS_DRIVERS,
  'data_plane_status',
  'port_device_profile',
  'port_hardware_offload_type',
  'port_hints',
  'port_numa_affinity_policy',
  'port_security',
  'port_trusted',
  'qos',
  'tag_ports_during_bulk_creation',
  'uplink_status_propagation',
  'uplink_status_propagation_updatable',
];

export const EVERY_COMPONENT = { plugins: Object.keys(PLUGINS), drivers: DRIVERS };

/** What the configuration turns on. One that we lack stops the start, by name. */
export function configuredComponents(config: Config): Set<Component> {
  const plugins = config.get(PluginOptions).service_plugins.map((name) => {
    const known = Object.keys(PLUGINS).find((each) => each === name || PLUGINS[each]?.includes(name));
    if (known !== undefined) return plugin(known);
    throw config.invalid(
      PluginOptions,
      'service_plugins',
      `names ${name}, which is not among ${Object.keys(PLUGINS).join(', ')}`,
    );
  });
  const drivers = config.get(ExtensionDriverOptions).extension_drivers.flatMap((name) => {
    if (DRIVERS.includes(name)) return [name, ...DNS_DRIVERS.slice(0, DNS_DRIVERS.indexOf(name) + 1)].map(driver);
    throw config.invalid(
      ExtensionDriverOptions,
      'extension_drivers',
      `names ${name}, which is not among ${DRIVERS.join(', ')}`,
    );
  });
  return new Set([...plugins, ...drivers]);
}
