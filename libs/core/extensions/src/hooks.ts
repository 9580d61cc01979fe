import { Injectable, type Abstract } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import { InstalledPlugins } from './plugin.js';

/**
 * How an object's owner calls the plugins and backends that it may not import. The owner declares an abstract class of
 * optional methods, such as `PortHooks`, and each provider that extends it is called directly, in the owner's
 * transaction. A plugin's hooks run even if `service_plugins` omits it, because its stored objects still need them.
 */
@Injectable()
export class Hooks {
  readonly #found = new Map<Abstract<object>, readonly object[]>();

  constructor(
    private readonly discovery: DiscoveryService,
    private readonly plugins: InstalledPlugins,
  ) {}

  /** Not for a constructor, since the providers may not all exist by then. */
  of<Kind extends object>(kind: Abstract<Kind>): readonly Kind[] {
    let found = this.#found.get(kind);
    if (!found) this.#found.set(kind, (found = this.#collect(kind)));
    return found as readonly Kind[];
  }

  /** Calls them all at once, so that their statements share round trips. */
  async together<Kind extends object>(
    kind: Abstract<Kind>,
    call: (hooks: Kind) => Promise<void> | undefined,
  ): Promise<void> {
    await Promise.all(this.of(kind).flatMap((hooks) => call(hooks) ?? []));
  }

  /** Calls one after the other, so that each sees what those before it wrote. */
  async inTurn<Kind extends object>(
    kind: Abstract<Kind>,
    call: (hooks: Kind) => Promise<void> | undefined,
  ): Promise<void> {
    for (const hooks of this.of(kind)) await call(hooks);
  }

  /** A backend's hooks, which no manifest lists, come first. The plugins' follow in the registry's order. */
  #collect(kind: Abstract<object>): object[] {
    const providers = new Set(this.discovery.getProviders().map(({ instance }): unknown => instance));
    const listed = this.plugins.all.flatMap(({ hooks = [] }) => hooks);
    const rankOf = (hooks: object): number => listed.findIndex((each) => hooks instanceof each);
    return [...providers]
      .filter((provider): provider is object => provider instanceof kind)
      .sort((a, b) => rankOf(a) - rankOf(b));
  }
}
