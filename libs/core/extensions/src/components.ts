import { ListOption, Section, StringOption, type Config } from '@deuteron/platform/runtime';
import { IsIn } from 'class-validator';
import type { PluginBackends } from './plugin-backend.js';
import type { Component, Plugin, PluginName } from './plugin.js';
import { warnOfSkipped } from './skipped-names.js';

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
  @ListOption('The extension drivers to turn on. A name that Neutron does not have either is skipped with a warning.')
  extension_drivers: string[] = [];
}

const BUILT_IN: readonly PluginName[] = ['revisions', 'tag', 'timestamp'];

/** Each includes those before it. */
const DNS_DRIVERS = ['dns', 'dns_domain_ports', 'subnet_dns_publish_fixed_ip', 'dns_domain_keywords'] as const;

export const EXTENSION_DRIVERS = [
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
] as const;

export type ExtensionDriver = (typeof EXTENSION_DRIVERS)[number];

/** Whether `service_plugins` has one of the plugin's own names. */
export function isConfigured(config: Config, { name, otherNames = [] }: Plugin): boolean {
  return config.get(PluginOptions).service_plugins.some((given) => given === name || otherNames.includes(given));
}

function configuredPlugins(config: Config, installed: readonly Plugin[], backends: PluginBackends): PluginName[] {
  const known = [
    ...installed.filter(({ needsBackend }) => !needsBackend),
    ...BUILT_IN.map((name): Plugin => ({ name, alwaysOn: true })),
  ];
  const named = config.get(PluginOptions).service_plugins.map((given) => {
    const plugin = known.find(({ name, otherNames }) => name === given || otherNames?.includes(given));
    if (plugin) return plugin.name;
    const backend = backends.chosen.find(({ names }) => names.includes(given));
    if (backend) return backend.plugin;
    const names = [...backends.available.map((each) => each.names[0]), ...known.map(({ name }) => name)].join(', ');
    throw config.invalid(PluginOptions, 'service_plugins', `names ${given}, which is not among ${names}`);
  });
  return [...named, ...known.filter(({ alwaysOn }) => alwaysOn).map(({ name }) => name)];
}

/** Neutron loads these, so starting without one would change what the cloud does. */
const NEUTRONS_OTHER_DRIVERS = ['port_hint_ovs_tx_steering'];

function configuredDrivers(config: Config): ExtensionDriver[] {
  const names = config.get(ExtensionDriverOptions).extension_drivers;
  warnOfSkipped('extension_drivers', names, [...EXTENSION_DRIVERS, ...NEUTRONS_OTHER_DRIVERS]);
  return names.flatMap((given) => {
    const driver = EXTENSION_DRIVERS.find((name) => name === given);
    if (driver) return [driver, ...DNS_DRIVERS.slice(0, DNS_DRIVERS.findIndex((name) => name === driver) + 1)];
    if (!NEUTRONS_OTHER_DRIVERS.includes(given)) return [];
    throw config.invalid(ExtensionDriverOptions, 'extension_drivers', `names ${given}, which Deuteron lacks`);
  });
}

/** What the configuration turns on. One that Deuteron lacks stops the start, by name. */
export function configuredComponents(
  config: Config,
  installed: readonly Plugin[],
  backends: PluginBackends,
): Set<Component> {
  return new Set([
    ...configuredPlugins(config, installed, backends).map((name) => `plugin:${name}` as const),
    ...configuredDrivers(config).map((name) => `driver:${name}` as const),
  ]);
}
