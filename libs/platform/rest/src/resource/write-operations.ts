import type { Database, Transaction } from '@deuteron/platform/database';
import { allNamed, mapYielding } from '@deuteron/platform/runtime';
import type { Caller } from '../caller.js';
import { ApiError } from '../errors.js';
import type { ApiRequest } from '../route.js';
import { isRecord, parseInput } from '../types/index.js';
import type { Work, Writes } from '../writes.js';
import { rulesFor } from './attribute-rules.js';
import { parseCreate, parseUpdate, type CreateRequest } from './bodies.js';
import type { Item } from './definition.js';
import type { Action, CheckedWrite, UpdateAttempt } from './handler.js';
import { ReadBack } from './read-back.js';
import { RequestBatcher, type Several } from './request-batcher.js';
import type { Addressed, Resource, Scope } from './resource.js';

type ParsedCreate = Addressed & CreateRequest;

/** The steps that every write shares, around the handler's own: parse, lock, authorize, write, read back, announce. */
export class WriteOperations {
  readonly #creates = new RequestBatcher((creates: Several<ParsedCreate>) => this.#create(creates));
  readonly #deletes = new RequestBatcher((requests: Several<Addressed>) => this.#deleteTogether(requests));

  constructor(
    private readonly resource: Resource,
    private readonly db: Database,
    private readonly writes: Writes,
    private readonly maxBulk: number,
  ) {}

  async create(request: ApiRequest): Promise<unknown> {
    const { shape, handler } = this.resource;
    const { caller } = request;
    const parsed = await parseCreate(shape, caller, request.body, this.maxBulk);
    const { singular, plural } = shape.definition;
    this.writes.announceStart(
      caller,
      `${singular}.create.start`,
      this.#asSent(request, parsed.bulk ? plural : singular),
    );
    const create = { ...request, ...parsed };
    if (handler.together && !parsed.bulk) return this.#creates.add(create);
    if (!handler.delegate) return (await this.#create([create]))[0];
    await mapYielding(parsed.bodies, (body) => this.#enforceCreate(caller, body, body));
    return handler.delegate(caller, { verb: 'create', ...parsed });
  }

  async update(request: ApiRequest): Promise<unknown> {
    const { shape, handler } = this.resource;
    const { singular } = shape.definition;
    const [id, patch] = [request.param('id'), parseUpdate(shape, request.body)];
    const allowed = (): Promise<Item> => this.#allowed(request, rulesFor(shape, 'update', patch), patch);
    this.writes.announceStart(request.caller, `${singular}.update.start`, { ...this.#asSent(request, singular), id });
    await handler.forwardUpdate?.(await allowed(), patch);
    if (!handler.delegate) return this.#update(request, patch);
    await allowed();
    return handler.delegate(request.caller, { verb: 'update', id, patch });
  }

  async delete(request: ApiRequest): Promise<void> {
    const { shape, handler } = this.resource;
    const { singular } = shape.definition;
    const id = request.param('id');
    const allowed = (): Promise<Item> => this.#allowed(request, [shape.rule('delete')]);
    this.writes.announceStart(request.caller, `${singular}.delete.start`, { [`${singular}_id`]: id });
    await handler.forwardDelete?.(await allowed());
    if (handler.together) return this.#deletes.add(request);
    if (!handler.delegate) return this.#delete(request);
    await allowed();
    await handler.delegate(request.caller, { verb: 'delete', id });
  }

  /** The other end of a handler's `delegate`: the steps from the transaction on. Resolves to the reply. */
  async apply(caller: Caller, write: CheckedWrite): Promise<unknown> {
    const request = { caller, ifMatch: undefined, param: () => ('id' in write ? write.id : '') };
    if (write.verb === 'create') return (await this.#create([{ ...request, ...write }]))[0];
    return write.verb === 'update' ? this.#update(request, write.patch) : this.#delete(request);
  }

  act(request: ApiRequest, rule: string, action: Action<Item>): Promise<unknown> {
    const { resource } = this;
    const { caller } = request;
    const body = parseInput('the body', action.body, request.body ?? {});
    return this.writes.update(rule, async (tx) => {
      const { current, scope } = await resource.lockFor(tx, request, [resource.shape.rule('get'), rule]);
      const reply = await action.run(tx, caller, current, body);
      if (reply !== undefined) return reply;
      const shown = await this.#readBack(tx, caller, current, scope).result();
      return action.unwrapped ? shown : { [resource.shape.definition.singular]: shown };
    });
  }

  /** Resolves to the replies. */
  async #create(creates: Several<ParsedCreate>): Promise<unknown[]> {
    const { resource, writes } = this;
    const [first] = creates;
    const { singular, storedOnly } = resource.shape.definition;
    const work = async (tx: Transaction): Promise<{ made: Item[]; replies: Item[] }> => {
      const scope = await this.#scopeToCreateIn(tx, first);
      const made = await this.#insert(
        tx,
        first.caller,
        creates.flatMap(({ bodies }) => bodies),
        scope,
      );
      const shown = await mapYielding(made, resource.presenter(first.caller));
      const replies = creates.map((create) => {
        const own = shown.splice(0, create.bodies.length);
        const announced = own.map((item) => resource.withoutSecrets(item));
        writes.announce(tx, create.caller, `${singular}.create.end`, this.#wrap(create, announced));
        return this.#wrap(create, own);
      });
      return { made, replies };
    };
    const name = resource.shape.rule('create');
    const { replies } = await (storedOnly
      ? writes.update(name, work)
      : writes.create(name, work, (tx, { made }) => this.#undo(tx, first, made)));
    return replies;
  }

  #update(request: Addressed, patch: Item): Promise<unknown> {
    const attempt: UpdateAttempt = (lastStep) => this.#attemptUpdate(request, patch, lastStep);
    return this.resource.handler.admitUpdate?.(attempt) ?? attempt();
  }

  #attemptUpdate(request: Addressed, patch: Item, lastStep?: Work<void>): Promise<unknown> {
    const { resource, writes } = this;
    const { caller } = request;
    const { singular } = resource.shape.definition;
    const rules = rulesFor(resource.shape, 'update', patch);
    return writes.update(resource.shape.rule('update'), async (tx) => {
      const { current, scope } = await resource.lockFor(tx, request, rules, patch);
      const readBack = this.#readBack(tx, caller, current, scope);
      await resource.handler.update?.(tx, caller, current, patch, readBack.send);
      const reply = await readBack.result();
      writes.announce(tx, caller, `${singular}.update.end`, { [singular]: resource.withoutSecrets(reply) });
      await lastStep?.(tx);
      return { [singular]: reply };
    });
  }

  #delete(request: Addressed): Promise<void> {
    const rule = this.resource.shape.rule('delete');
    return this.#commitDelete(rule, async (tx) => {
      const { current } = await this.resource.lockFor(tx, request, [rule]);
      await this.resource.handler.delete?.(tx, request.caller, current);
      this.#announceRemoval(tx, request.caller, current);
    });
  }

  #commitDelete(rule: string, work: (tx: Transaction) => Promise<void>): Promise<void> {
    return this.writes.delete(rule, work, this.resource.handler.definition.deleteRevokesAccess);
  }

  async #deleteTogether(requests: Several<Addressed>): Promise<undefined[]> {
    const { resource } = this;
    const [first] = requests;
    const rule = resource.shape.rule('delete');
    await this.#commitDelete(rule, async (tx) => {
      const locked = await resource.lockAllFor(tx, requests, [rule]);
      await resource.handler.together?.delete(
        tx,
        first.caller,
        locked.map(({ current }) => current),
      );
      for (const { caller, current } of locked) this.#announceRemoval(tx, caller, current);
    });
    return requests.map(() => undefined);
  }

  /** A body that has been parsed, as a `.start` notification shows it: with no defaults filled in, and no secrets. */
  #asSent({ body }: ApiRequest, key: string): Item {
    const { resource } = this;
    const { singular } = resource.shape.definition;
    const sent = (body as Item)[key] as Item | Item[];
    const shown = (item: Item): Item => {
      const inner = item[singular];
      return isRecord(inner) ? { [singular]: resource.withoutSecrets(inner) } : resource.withoutSecrets(item);
    };
    return { [key]: Array.isArray(sent) ? sent.map(shown) : resource.withoutSecrets(sent) };
  }

  #wrap({ bulk }: CreateRequest, items: readonly Item[]): Item {
    const { singular, plural } = this.resource.shape.definition;
    return bulk ? { [plural]: items } : { [singular]: items[0] };
  }

  #enforceCreate(caller: Caller, body: Item, target: Item): void {
    const { shape } = this.resource;
    // Rules see an object that stores no project, such as a segment, as the caller's.
    const owned =
      shape.attributes.get('project_id')?.shown === 'never' ? { project_id: caller.projectId, ...target } : target;
    for (const rule of rulesFor(shape, 'create', body)) caller.enforce(rule, owned);
  }

  /** The object that a request names, unlocked, if the caller passes `rules`. */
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
  async #scopeToCreateIn(tx: Transaction, request: Addressed): Promise<Scope> {
    const { caller } = request;
    try {
      return await this.resource.scopeOf(request, (parent, id) => parent.lockAndLoad(tx, caller, id));
    } catch (error) {
      const own = { project_id: caller.projectId, 'ext_parent:project_id': caller.projectId };
      if (error instanceof ApiError) caller.enforce(this.resource.shape.rule('create'), own);
      throw error;
    }
  }

  async #insert(tx: Transaction, caller: Caller, bodies: readonly Item[], scope: Scope): Promise<Item[]> {
    const { shape, handler } = this.resource;
    const { facts, ahead } = await allNamed({
      facts: handler.policyFacts?.(tx, caller, bodies),
      ahead: handler.readAhead?.(tx, bodies),
    });
    await mapYielding(bodies, (body, index) =>
      this.#enforceCreate(caller, body, { ...body, ...scope.facts, ...facts?.[index] }),
    );
    const readBack = new ReadBack(tx, (ids: readonly string[]) =>
      this.resource.read(tx, { viewer: caller.unrestricted, filters: { [shape.key]: ids } }, scope),
    );
    const ids = (await handler.create?.(tx, caller, bodies, scope.parentId, { ahead, readBack: readBack.send })) ?? [];
    const made = await readBack.result(ids);
    const byId = new Map(made.map((item) => [item[shape.key], item]));
    return bodies.flatMap((body, index) => {
      const item = byId.get(ids[index]);
      return item ? [handler.asCreated?.(item, body) ?? item] : [];
    });
  }

  /** Deletes those of the new objects that their owner has not deleted meanwhile. */
  async #undo(tx: Transaction, request: Addressed, made: readonly Item[]): Promise<void> {
    const { resource } = this;
    const { handler, shape } = resource;
    const { caller } = request;
    const viewer = caller.unrestricted;
    const scope = await resource.scopeOf(request, (parent, id) => parent.lockAndLoad(tx, viewer, id));
    const ids = made.map((item) => String(item[shape.key])).reverse();
    const bulk = handler.together ?? handler.undoBulk;
    const found = await tx.lock(bulk?.lock(ids) ?? ids.flatMap((id) => handler.lock?.(id) ?? []), () =>
      resource.read(tx, { viewer, filters: { [shape.key]: ids } }, scope),
    );
    const byId = new Map(found.map((item) => [item[shape.key], item]));
    const items = ids.map((id) => byId.get(id)).filter((item) => item !== undefined);
    if (items.length === 0) return;
    if (bulk) await bulk.delete(tx, caller, items);
    else for (const item of items) await handler.delete?.(tx, caller, item);
    await mapYielding(items, (item) => this.#announceRemoval(tx, caller, item));
  }

  #announceRemoval(tx: Transaction, caller: Caller, current: Item): void {
    const { resource } = this;
    const { singular } = resource.shape.definition;
    this.writes.announce(tx, caller, `${singular}.delete.end`, {
      [`${singular}_id`]: current[resource.shape.key],
      [singular]: resource.withoutSecrets(resource.presenter(undefined)(current)),
    });
  }

  #readBack(tx: Transaction, caller: Caller, before: Item, scope: Scope): ReadBack<[], Item> {
    const { resource } = this;
    const id = String(before[resource.shape.key]);
    return new ReadBack(tx, async () =>
      resource.presenter(caller)(await resource.load(tx, caller.unrestricted, id, scope)),
    );
  }
}
