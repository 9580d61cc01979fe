import type { Database, Transaction } from '@deuteron/platform/database';
import type { Caller } from '../caller.js';
import { ApiError } from '../errors.js';
import type { ApiRequest } from '../route.js';
import { parseInput } from '../types/index.js';
import type { Writes } from '../writes.js';
import { rulesFor } from './attribute-rules.js';
import { parseCreate, parseUpdate } from './bodies.js';
import type { Item } from './definition.js';
import type { Action } from './handler.js';
import type { Resource, Scope } from './resource.js';

/** The steps that every write shares, around the handler's own: parse, claim, authorize, write, read back, announce. */
export class WriteOperations {
  constructor(
    private readonly resource: Resource,
    private readonly db: Database,
    private readonly writes: Writes,
    private readonly maxBulk: number,
  ) {}

  async create(request: ApiRequest): Promise<unknown> {
    const { resource, writes } = this;
    const { caller } = request;
    const { shape } = resource;
    const { singular, plural, storedOnly } = shape.definition;
    const { bulk, bodies } = parseCreate(shape, caller, request.body, this.maxBulk);
    const wrap = (items: readonly Item[]): Item => (bulk ? { [plural]: items } : { [singular]: items[0] });
    const announced = (items: readonly Item[]): Item => wrap(items.map((item) => resource.withoutSecrets(item)));

    writes.announceStart(caller, `${singular}.create.start`, announced(bodies));
    const work = async (tx: Transaction): Promise<{ made: Item[]; replies: Item[] }> => {
      const scope = await this.#scopeToCreateIn(tx, request);
      const made = await this.#insert(tx, caller, bodies, scope);
      const replies = made.map(resource.presenter(caller));
      writes.announce(tx, caller, `${singular}.create.end`, announced(replies));
      return { made, replies };
    };
    const name = shape.rule('create');
    const { replies } = await (storedOnly
      ? writes.update(name, work)
      : writes.create(name, work, (tx, { made }) => this.#undo(tx, request, made)));
    return wrap(replies);
  }

  async update(request: ApiRequest): Promise<unknown> {
    const { resource, writes } = this;
    const { caller } = request;
    const { singular } = resource.shape.definition;
    const patch = parseUpdate(resource.shape, request.body);
    const rules = rulesFor(resource.shape, 'update', patch);

    writes.announceStart(caller, `${singular}.update.start`, {
      [singular]: resource.withoutSecrets(patch),
      id: request.param('id'),
    });
    await resource.handler.forwardUpdate?.(await this.#allowed(request, rules, patch), patch);
    return writes.update(resource.shape.rule('update'), async (tx) => {
      const { current, scope } = await resource.claimFor(tx, request, rules, patch);
      await resource.handler.update?.(tx, caller, current, patch);
      const reply = await this.#readBack(tx, caller, current, scope);
      writes.announce(tx, caller, `${singular}.update.end`, { [singular]: resource.withoutSecrets(reply) });
      return { [singular]: reply };
    });
  }

  async delete(request: ApiRequest): Promise<void> {
    const { resource, writes } = this;
    const { singular } = resource.shape.definition;
    const rule = resource.shape.rule('delete');

    writes.announceStart(request.caller, `${singular}.delete.start`, { [`${singular}_id`]: request.param('id') });
    await resource.handler.forwardDelete?.(await this.#allowed(request, [rule]));
    return writes.delete(rule, async (tx) => {
      const { current } = await resource.claimFor(tx, request, [rule]);
      await this.#remove(tx, request.caller, current);
    });
  }

  act(request: ApiRequest, rule: string, action: Action<Item>): Promise<unknown> {
    const { resource } = this;
    const { caller } = request;
    const body = parseInput('the body', action.body, request.body ?? {});
    return this.writes.update(rule, async (tx) => {
      const { current, scope } = await resource.claimFor(tx, request, [rule]);
      const reply = await action.run(tx, caller, current, body);
      if (reply !== undefined) return reply;
      const shown = await this.#readBack(tx, caller, current, scope);
      return action.unwrapped ? shown : { [resource.shape.definition.singular]: shown };
    });
  }

  /** The object that a request names, unclaimed, if the caller passes `rules`. */
  async #allowed(request: ApiRequest, rules: readonly string[], patch?: Item): Promise<Item> {
    const { resource } = this;
    const { caller } = request;
    const current = await this.db.snapshot(async (session) => {
      const scope = await resource.scopeOf(request, (parent, id) => parent.load(session, caller, id));
      return resource.load(session, caller, request.param('id'), scope);
    });
    resource.authorize(caller, rules, current, patch);
    return current;
  }

  /** A caller who could not create under a parent of their own is told that, whether or not this one exists. */
  async #scopeToCreateIn(tx: Transaction, request: ApiRequest): Promise<Scope> {
    const { caller } = request;
    try {
      return await this.resource.scopeOf(request, (parent, id) => parent.claim(tx, caller, id));
    } catch (error) {
      const own = { project_id: caller.projectId, 'ext_parent:project_id': caller.projectId };
      if (error instanceof ApiError) caller.enforce(this.resource.shape.rule('create'), own);
      throw error;
    }
  }

  async #insert(tx: Transaction, caller: Caller, bodies: readonly Item[], scope: Scope): Promise<Item[]> {
    const { shape, handler } = this.resource;
    const facts = await handler.policyFacts?.(tx, caller, bodies);
    bodies.forEach((body, index) => {
      const target = { ...body, ...scope.facts, ...facts?.[index] };
      for (const rule of rulesFor(shape, 'create', body)) caller.enforce(rule, target);
    });
    const ids = (await handler.create?.(tx, caller, bodies, scope.parentId)) ?? [];
    const made = await this.resource.read(tx, { viewer: caller.unrestricted, filters: { [shape.key]: ids } }, scope);
    const byId = new Map(made.map((item) => [item[shape.key], item]));
    return ids.map((id) => byId.get(id)).filter((item) => item !== undefined);
  }

  async #undo(tx: Transaction, request: ApiRequest, made: readonly Item[]): Promise<void> {
    const { resource } = this;
    const viewer = request.caller.unrestricted;
    const scope = await resource.scopeOf(request, (parent, id) => parent.claim(tx, viewer, id));
    for (const item of made.toReversed()) {
      await this.#remove(tx, request.caller, await resource.claim(tx, viewer, String(item[resource.shape.key]), scope));
    }
  }

  async #remove(tx: Transaction, caller: Caller, current: Item): Promise<void> {
    const { resource } = this;
    const { singular } = resource.shape.definition;
    await resource.handler.delete?.(tx, caller, current);
    this.writes.announce(tx, caller, `${singular}.delete.end`, {
      [`${singular}_id`]: current[resource.shape.key],
      [singular]: resource.withoutSecrets(resource.presenter(undefined)(current)),
    });
  }

  async #readBack(tx: Transaction, caller: Caller, before: Item, scope: Scope): Promise<Item> {
    const { resource } = this;
    return resource.presenter(caller)(
      await resource.load(tx, caller.unrestricted, String(before[resource.shape.key]), scope),
    );
  }
}
