import { Catalog } from '@deuteron/backends/ovn/engine';
import { CATALOG } from '@deuteron/backends/ovn/translation';
import { isConfigured } from '@deuteron/core/extensions';
import type { Config } from '@deuteron/platform/runtime';
import { OVN_FIREWALL } from './firewall/index.js';
import type { OvnPlugin } from './plugin.js';
import { OVN_PVLAN } from './pvlan/index.js';
import { OVN_TAAS } from './taas/index.js';

export const OVN_PLUGINS: readonly OvnPlugin[] = [OVN_FIREWALL, OVN_PVLAN, OVN_TAAS];

export function configuredOvnPlugins(config: Config): OvnPlugin[] {
  return OVN_PLUGINS.filter(({ plugin }) => isConfigured(config, plugin));
}

/** Core's kinds of key, and those of the configured plugins. */
export function catalogFor(config: Config, plugins = configuredOvnPlugins(config)): Catalog {
  const extensions = plugins.flatMap((plugin) => plugin.extensions ?? []);
  const kinds = [...CATALOG.kinds, ...plugins.flatMap((plugin) => plugin.kinds ?? [])];
  return new Catalog(kinds.map((kind) => extensions.reduce((extended, extend) => extend(extended), kind)));
}
