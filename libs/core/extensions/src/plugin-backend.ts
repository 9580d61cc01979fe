import type { Config } from '@deuteron/platform/runtime';
import type { Type } from '@nestjs/common';
import type { Alias, PluginName } from './plugin.js';

export interface ServiceDriver {
  readonly serviceType: 'L3_ROUTER_NAT' | 'VPN' | 'FIREWALL_V2' | 'TAAS';
  readonly name: string;
  readonly driver: string;
}

/** How a backend runs a plugin that needs one. Naming it in `service_plugins` turns that plugin on. */
export interface PluginBackend {
  readonly plugin: PluginName;
  /** As in `service_plugins`, such as `ovn-router` and its class in Neutron. */
  readonly names: readonly [string, ...string[]];
  /** Which of the plugin's `dependsOnBackend` extensions it serves. */
  aliases(config: Config): readonly Alias[];
  /** Its entries in `/service-providers`. `[service_providers]` may give them other names. */
  readonly providers: readonly ServiceDriver[];
  /** A global module that exports its implementation of the plugin's interface, such as `RouterBackend`. */
  readonly module?: Type;
}

/** Injects those that `service_plugins` names, and those that it could name. */
export class PluginBackends {
  constructor(
    readonly chosen: readonly PluginBackend[],
    readonly available: readonly PluginBackend[] = chosen,
    /** The `dependsOnBackend` extensions that the mechanism drivers serve. */
    readonly aliasesOfDrivers: readonly Alias[] = [],
  ) {}
}
