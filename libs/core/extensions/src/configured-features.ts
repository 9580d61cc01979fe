import { Features, type Extension } from '@deuteron/platform/rest';
import { Config } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { configuredComponents } from './components.js';
import { CORE_EXTENSIONS } from './core-extensions.js';
import { ROUTING_EXTENSIONS } from './routing-extensions.js';
import { SERVICES_EXTENSIONS } from './services-extensions.js';
import { UNSUPPORTED_OPTIONS } from './unsupported-options.js';
import { VPN_EXTENSIONS } from './vpn-extensions.js';

const GROUPS = [...CORE_EXTENSIONS, ...ROUTING_EXTENSIONS, ...SERVICES_EXTENSIONS, ...VPN_EXTENSIONS];

/** `has` knows aliases, and also components that have none, such as `driver:tag_ports_during_bulk_creation`. */
@Injectable()
export class ConfiguredFeatures extends Features {
  readonly advertised: readonly Extension[];
  readonly #on: ReadonlySet<string>;

  constructor(config: Config) {
    super();
    for (const options of UNSUPPORTED_OPTIONS) config.get(options);
    const components = configuredComponents(config);
    const groups = GROUPS.filter(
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

  has(alias: string): boolean {
    return this.#on.has(alias);
  }
}
