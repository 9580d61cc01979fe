import { Features, type Extension, type Feature } from '@deuteron/platform/rest';
import { Config } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { configuredComponents } from './components.js';
import { CORE_EXTENSIONS } from './core-extensions.js';
import { InstalledPlugins, type ExtensionGroup } from './plugin.js';
import { UNSUPPORTED_OPTIONS } from './unsupported-options.js';

/** `has` knows aliases, and also components that have none, such as `driver:tag_ports_during_bulk_creation`. */
@Injectable()
export class ConfiguredFeatures extends Features {
  readonly advertised: readonly Extension[];
  readonly #on: ReadonlySet<Feature>;

  constructor(config: Config, plugins: InstalledPlugins) {
    super();
    for (const options of UNSUPPORTED_OPTIONS) config.get(options);
    const components = configuredComponents(config, plugins.all);
    const offered: readonly ExtensionGroup[] = [
      ...CORE_EXTENSIONS,
      ...plugins.all.flatMap(({ name, extensions = [] }) => (components.has(`plugin:${name}`) ? extensions : [])),
    ];
    const groups = offered.filter(
      ({ needs, when }) => (needs === undefined || components.has(needs)) && (when?.(config) ?? true),
    );
    this.#on = new Set([...components, ...groups.flatMap(({ extensions }) => extensions.map(([alias]) => alias))]);
    this.advertised = groups
      .flatMap(({ extensions }) => extensions)
      .map(([alias, name, updated, description]) => ({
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
