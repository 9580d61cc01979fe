import { TagRow } from '@deuteron/model';
import type { Session, Transaction } from '@deuteron/platform/database';
import {
  apiError,
  BadRequest,
  failingAs,
  object,
  parseInput,
  ProvidesRoutes,
  quoted,
  unicodeText,
  type Api,
  type ApiRequest,
  type Item,
  type Resource,
  type Route,
  type RouteProvider,
} from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import { tagList } from './attributes.js';

export const MAX_TAGS = 50;
const TagNotFound = apiError(404, 'TagNotFound', (tag: string) => `Tag ${quoted(tag)} could not be found.`);
const tagsBody = failingAs('InvalidInput', object({ tags: tagList }));
const oneTag = failingAs('InvalidInput', unicodeText());

export function checkTagCount(tags: readonly string[], before = 0): void {
  if (tags.length > Math.max(MAX_TAGS, before))
    throw new BadRequest(`An object may have ${MAX_TAGS} tags, and this would give it ${tags.length}.`);
}

interface Change {
  readonly verb: 'create' | 'update' | 'delete';
  /** The middle of its notifications' names, as in `tag.delete_all.end`. */
  readonly event: string;
  readonly named?: readonly string[];
  readonly apply: (tags: readonly string[]) => readonly string[];
}

/** The tags of one resource's objects. Its reader must leave `standard_attr_id` on what it returns. */
class Tags {
  constructor(
    private readonly api: Api,
    private readonly resource: Resource,
  ) {}

  rule(verb: 'get' | Change['verb']): string {
    return `${this.resource.shape.rule(verb)}:tags`;
  }

  async read(request: ApiRequest): Promise<readonly string[]> {
    const item = await this.api.db.snapshot((session) => this.#load(session, request));
    request.caller.enforce(this.rule('get'), item);
    return item.tags as string[];
  }

  async change(request: ApiRequest, { verb, event, named, apply }: Change): Promise<{ tags: readonly string[] }> {
    const { caller } = request;
    const { writes } = this.api;
    const payload = {
      obj_resource: this.resource.shape.definition.plural,
      obj_resource_id: request.param('id'),
      tags: named,
    };
    writes.announceStart(caller, `tag.${event}.start`, payload);
    return writes.update(`${verb}_tags`, async (tx) => {
      const { current } = await this.resource.lockFor(tx, request, [this.rule(verb)]);
      const before = current.tags as string[];
      const tags = [...new Set(apply(before))];
      checkTagCount(tags, before.length);
      await this.#store(tx, Number(current.standard_attr_id), tags);
      writes.announce(tx, caller, `tag.${event}.end`, payload);
      return { tags };
    });
  }

  #load(session: Session, request: ApiRequest): Promise<Item> {
    return this.resource.load(session, request.caller, request.param('id'));
  }

  async #store(tx: Transaction, standard_attr_id: number, tags: readonly string[]): Promise<void> {
    await tx.replace(
      TagRow,
      { standard_attr_id },
      tags.map((tag) => ({ standard_attr_id, tag })),
    );
  }
}

function requireTag(tags: readonly string[], tag: string): void {
  if (!tags.includes(tag)) throw new TagNotFound(tag);
}

function routesOf(tags: Tags, path: string): Route[] {
  const sent = (request: ApiRequest): string[] => parseInput('the body', tagsBody, request.body).tags;
  const named = (request: ApiRequest): string => parseInput('the tag', oneTag, request.param('tag'));
  const shapes = { request: tagsBody.schema, response: tagsBody.schema };
  return [
    {
      method: 'GET',
      path,
      rule: tags.rule('get'),
      status: 200,
      response: tagsBody.schema,
      handle: async (request) => ({ tags: await tags.read(request) }),
    },
    {
      method: 'POST',
      path,
      rule: tags.rule('create'),
      status: 201,
      ...shapes,
      async handle(request) {
        const added = sent(request);
        await tags.change(request, {
          verb: 'create',
          event: 'create',
          named: added,
          apply: (old) => [...old, ...added],
        });
        return { tags: added };
      },
    },
    {
      method: 'PUT',
      path,
      rule: tags.rule('update'),
      status: 200,
      ...shapes,
      handle(request) {
        const wanted = sent(request);
        return tags.change(request, { verb: 'update', event: 'update', named: wanted, apply: () => wanted });
      },
    },
    {
      method: 'DELETE',
      path,
      rule: tags.rule('delete'),
      status: 204,
      async handle(request) {
        await tags.change(request, { verb: 'delete', event: 'delete_all', apply: () => [] });
      },
    },
    {
      method: 'GET',
      path: `${path}/:tag`,
      rule: tags.rule('get'),
      status: 204,
      handle: async (request) => requireTag(await tags.read(request), named(request)),
    },
    {
      method: 'PUT',
      path: `${path}/:tag`,
      rule: tags.rule('update'),
      status: 201,
      async handle(request) {
        const tag = named(request);
        await tags.change(request, { verb: 'update', event: 'create', named: [tag], apply: (old) => [...old, tag] });
        return null;
      },
    },
    {
      method: 'DELETE',
      path: `${path}/:tag`,
      rule: tags.rule('delete'),
      status: 204,
      async handle(request) {
        const tag = named(request);
        const apply = (old: readonly string[]): string[] => {
          requireTag(old, tag);
          return old.filter((each) => each !== tag);
        };
        await tags.change(request, { verb: 'delete', event: 'delete', named: [tag], apply });
      },
    },
  ];
}

/** Serves `/tags` under every resource that has rules for its tags. */
@ProvidesRoutes()
@Injectable()
export class TagRoutes implements RouteProvider {
  routes(api: Api): Route[] {
    return api.resources
      .filter(({ shape }) => `${shape.rule('get')}:tags` in shape.definition.rules)
      .flatMap((resource) => resource.paths.flatMap((path) => routesOf(new Tags(api, resource), `${path}/:id/tags`)));
  }
}
