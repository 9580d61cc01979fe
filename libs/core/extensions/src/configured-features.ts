import { Features, type Extension, type Feature } from '@deuteron/platform/rest';
import { Config } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { configuredComponents } from './components.js';
import { CORE_EXTENSIONS } from './core-extensions.js';
import { PluginBackends } from './plugin-backend.js';
import { InstalledPlugins, type ExtensionGroup } from './plugin.js';
import { UNSUPPORTED_OPTIONS } from './unsupported-options.js';

/** `has` knows aliases, and also components that have none, such as `driver:tag_ports_during_bulk_creation`. */
@Injectable()
export class ConfiguredFeatures extends Features {
  readonly advertised: readonly Extension[];
  readonly #on: ReadonlySet<Feature>;

  constructor(config: Config, plugins: InstalledPlugins, backends: PluginBackends) {
    super();
    for (const options of UNSUPPORTED_OPTIONS) config.get(options);
    const components = configuredComponents(config, plugins.all, backends);
    const offered: readonly ExtensionGroup[] = [
      ...CORE_EXTENSIONS,
      ...plugins.all.flatMap(({ name, extensions = [] }) => (components.has(`plugin:${name}`) ? extensions : [])),
    ];
    const groups = offered.filter(
      ({ needs, when }) => (needs === undefined || components.has(needs)) && (when?.(config) ?? true),
    );
    const served = [...backends.aliasesOfDrivers, ...backends.chosen.flatMap((backend) => backend.aliases(config))];
    const on = groups.flatMap(({ extensions, dependsOnBackend }) =>
      extensions.filter(([alias]) => !dependsOnBackend || served.includes(alias)),
    );
    this.#on = new Set([...components, ...on.map(([alias]) => alias)]);
    this.advertised = on.map(([alias, name, updated, description]) => ({
      alias,
      name,
      updated: updated.includes('T') ? updated : `${updated}T10:00:00-00:00`,
      description,
    }));
  }

  has(alias: Feature): boolean {
    return this.#on.has(alias);
  }
}
