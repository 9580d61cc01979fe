import type { Config } from '@deuteron/platform/runtime';

/** The service plugins and extension drivers that are turned on, each as `plugin:<name>` or `driver:<name>`. */
export type Component = `${'plugin' | 'driver'}:${string}`;

/** Extensions that are on together. `updated` is a day where the published time is 10:00 UTC. */
export interface ExtensionGroup {
  readonly needs?: Component;
  /** For extensions that an option turns off. */
  readonly when?: (config: Config) => boolean;
  readonly extensions: readonly (readonly [alias: string, name: string, updated: string, description: string])[];
}

export function plugin(name: string): Component {
  return `plugin:${name}`;
}

export function driver(name: string): Component {
  return `driver:${name}`;
}
