import type { ChangeSink } from '@deuteron/bus';
import type { PluginBackend } from '@deuteron/core/extensions';
import type { RpcClient } from '@deuteron/platform/messaging';
import type { Config } from '@deuteron/platform/runtime';
import type { DynamicModule, Type } from '@nestjs/common';
import type { MechanismDriver } from './mechanism-driver.js';

/** What a backend offers. It is in use when `[ml2] mechanism_drivers` names one of its drivers. */
export interface Backend {
  readonly mechanismDrivers: Readonly<Record<string, new (config: Config) => MechanismDriver>>;
  /** Further names that `mechanism_drivers` may hold. They bind nothing, and only turn on some of the backend's work. */
  readonly passiveDrivers?: readonly string[];
  readonly changeSink: new (config: Config, rpc: RpcClient) => ChangeSink;
  /** Set if some of its agents work beside any driver, as DHCP agents do. Its sink is then on in every cloud. */
  readonly alwaysTakesChanges?: boolean;
  /** The services that must run while it is in use, beyond those that every cloud has. */
  readonly services: readonly string[];
  /** The plugins that it runs, such as routers. */
  readonly servicePlugins?: readonly PluginBackend[];
  /** What it adds to the services that run the API's code, while it is in use. */
  modules?(config: Config): (Type | DynamicModule)[];
}
