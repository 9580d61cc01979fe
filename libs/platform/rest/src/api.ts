import { Database } from '@deuteron/platform/database';
import { CALLER_RULES, Policy, type PolicyRules } from '@deuteron/platform/policy';
import { Config, StartupError } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { DiscoveryService, type DiscoverableDecorator } from '@nestjs/core';
import { Features } from './features.js';
import { ApiLimits, ApiOptions } from './options.js';
import { attributeRules } from './resource/attribute-rules.js';
import type { ResourceDefinition } from './resource/definition.js';
import { HandlesResource, type ResourceHandler } from './resource/handler.js';
import { ReadOperations } from './resource/read-operations.js';
import { resourceRoutes } from './resource/resource-routes.js';
import { Resource } from './resource/resource.js';
import { Shape } from './resource/shape.js';
import { WriteOperations } from './resource/write-operations.js';
import { ProvidesRoutes, type Route, type RouteProvider } from './route.js';
import { Writes } from './writes.js';

/** All that is served under the running configuration. */
export class Api {
  readonly policy: Policy;
  readonly routes: readonly Route[];
  /** The names of the policy rules that an operator can override. */
  readonly ruleNames: readonly string[];
  readonly #resources = new Map<ResourceDefinition, Resource>();

  constructor(
    config: Config,
    readonly features: Features,
    readonly db: Database,
    readonly writes: Writes,
    handlers: readonly ResourceHandler[],
    providers: readonly RouteProvider[],
  ) {
    const rules = [
      ...handlers.map(({ definition }) => definition.rules),
      ...providers.map((provider) => provider.rules),
    ];
    const defaults = Object.assign({}, ...rules) as PolicyRules;
    this.policy = Policy.load(config, defaults);

    const parentsFirst = handlers.toSorted(
      (a, b) => Number('parent' in a.definition) - Number('parent' in b.definition),
    );
    for (const handler of parentsFirst.filter(({ definition }) => features.serves(definition))) {
      const { definition } = handler;
      const parent = definition.parent && this.resource(definition.parent.resource);
      this.#resources.set(definition, new Resource(new Shape(definition, features), handler, parent, this.policy));
    }

    const ofAttributes = this.resources.flatMap(({ shape }) => attributeRules(shape));
    this.ruleNames = [...new Set([...Object.keys({ ...CALLER_RULES, ...defaults }), ...ofAttributes])].sort();

    const options = config.get(ApiOptions);
    const maxBulk = options.allow_bulk ? config.get(ApiLimits).max_bulk_size : 0;
    this.routes = [
      ...this.resources.flatMap((resource) =>
        resourceRoutes(
          resource,
          new ReadOperations(resource, db, options),
          new WriteOperations(resource, db, writes, maxBulk),
        ),
      ),
      ...providers.flatMap((provider) => provider.routes(this)),
    ].filter((route) => features.serves(route));

    const unguarded = this.routes.find(({ rule }) => rule !== null && !this.policy.has(rule));
    if (unguarded)
      throw new StartupError(
        `${unguarded.method} ${unguarded.path} needs the undefined policy rule ${unguarded.rule ?? ''}`,
      );
  }

  get resources(): Resource[] {
    return [...this.#resources.values()];
  }

  /** For the service that a served resource delegates its writes to, with the handler that does them. */
  writesOf(handler: ResourceHandler): Pick<WriteOperations, 'apply'> {
    const { shape } = this.resource(handler.definition);
    return new WriteOperations(new Resource(shape, handler, undefined, this.policy), this.db, this.writes, 0);
  }

  resource(definition: ResourceDefinition): Resource {
    const resource = this.#resources.get(definition);
    if (!resource)
      throw new StartupError(`the configuration turns ${definition.plural} off, but another feature needs them`);
    return resource;
  }
}

/** Gathers the application's marked providers into an `Api`, once Nest has made them all. */
@Injectable()
export class ApiCatalog {
  #api: Api | undefined;

  constructor(
    private readonly discovery: DiscoveryService,
    private readonly config: Config,
    private readonly features: Features,
    private readonly db: Database,
    private readonly writes: Writes,
  ) {}

  get api(): Api {
    const { config, features, db, writes } = this;
    return (this.#api ??= new Api(
      config,
      features,
      db,
      writes,
      this.#marked(HandlesResource) as ResourceHandler[],
      this.#marked(ProvidesRoutes) as RouteProvider[],
    ));
  }

  #marked({ KEY }: DiscoverableDecorator<unknown>): unknown[] {
    return this.discovery.getProviders({ metadataKey: KEY }).map(({ instance }) => instance as unknown);
  }
}
