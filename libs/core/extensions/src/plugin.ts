/** The manifest of a service plugin. */
import type { EntitiesByTable, PluginSchema } from '@deuteron/model';
import type { Entity, Session } from '@deuteron/platform/database';
import type { Config } from '@deuteron/platform/runtime';
import type { Type } from '@nestjs/common';
import type { ExtensionDriver } from './components.js';
import type { CORE_EXTENSIONS } from './core-extensions.js';
import type { Shareable, UsersByAction } from './shareable.js';

/**
 * Each manifest adds `name: { extensions: typeof EXTENSIONS; quotas: typeof QUOTAS }` to this by declaration merging,
 * so that a misspelt plugin, alias or quota resource does not compile.
 */
export interface Plugins {
  // Neutron has these as plugins. Here they are part of every resource.
  revisions: object;
  tag: object;
  timestamp: object;
}

export type PluginName = keyof Plugins;

/** A service plugin or an ML2 extension driver. */
export type Component = `plugin:${PluginName}` | `driver:${ExtensionDriver}`;

type Declared<Part extends string> = Extract<Plugins[PluginName], Record<Part, unknown>>[Part];
type KeyOfAny<Union> = Union extends unknown ? keyof Union : never;

export type Alias = (typeof CORE_EXTENSIONS | Declared<'extensions'>)[number]['extensions'][number][0];
export type PluginQuotaResource = KeyOfAny<Declared<'quotas'>>;

declare module '@deuteron/platform/rest' {
  interface FeatureNames {
    networking: Alias | Component;
  }
}

/** Extensions that are on together. `updated` is a day where the published time is 10:00 UTC. */
export interface ExtensionGroup {
  readonly needs?: Component;
  /** For extensions that an option turns off. */
  readonly when?: (config: Config) => boolean;
  /** Each of these is on only if a mechanism driver or the plugin's backend lists it. */
  readonly dependsOnBackend?: true;
  readonly extensions: readonly (readonly [alias: Alias, name: string, updated: string, description: string])[];
}

export interface QuotaDefinition {
  /** Where its objects are counted. */
  readonly tables: readonly Entity<{ project_id: string | null }>[];
  /** The limit of a project that has none of its own, if not `default_quota`. */
  readonly limit?: (config: Config) => number;
  /** How many creates of one project can be under way without waiting for each other, if more than one. */
  readonly stripes?: number;
  /** Set when `max_objects_without_quota` holds for a project whose quota is unlimited, as it is by default. */
  readonly capped?: boolean;
}

/** Its extensions and quotas exist only while it is on. The rest always holds, since its objects may be stored. */
export interface Plugin {
  /** As in `service_plugins`. */
  readonly name: PluginName;
  /** Such as its class in Neutron, which older configurations give. */
  readonly otherNames?: readonly string[];
  /** Set when it is on whether or not `service_plugins` names it. */
  readonly alwaysOn?: true;
  /** Set when `service_plugins` turns it on by the name of a `PluginBackend`, and not by its own. */
  readonly needsBackend?: true;
  readonly extensions?: readonly ExtensionGroup[];
  readonly quotas?: Readonly<Partial<Record<PluginQuotaResource, QuotaDefinition>>>;
  /** Those that are declared in its own folder. */
  readonly entities?: EntitiesByTable;
  /** Its tables, if Neutron's own schema lacks them. They may not exist while it is off, which its hooks must allow for. */
  readonly schema?: PluginSchema;
  /**
   * Warnings for `deuteron check`, a sentence each, while it is on. The session only reads, and shows a table that an
   * older database lacks as empty.
   */
  readonly remarks?: (session: Session, config: Config) => Promise<readonly string[]>;
  /** The Nest module with its resource handlers and routes. */
  readonly module?: Type;
  /** Its own objects that RBAC policies can share, by `object_type`. */
  readonly shares?: Readonly<Record<string, Shareable>>;
  /** Its objects that need access to shared ones of others, by their `object_type`. */
  readonly usesShared?: Readonly<Record<string, UsersByAction>>;
  /** Its subclasses of `PortHooks` and the like. They may inject core's services, and what `module` exports. */
  readonly hooks?: readonly Type[];
}

/** Injects the registry's list. */
export class InstalledPlugins {
  constructor(readonly all: readonly Plugin[]) {}
}
