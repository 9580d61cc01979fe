import type { Locking, Session, Transaction } from '@deuteron/platform/database';
import type { Target } from '@deuteron/platform/policy';
import { DiscoveryService } from '@nestjs/core';
import type { Caller } from '../caller.js';
import type { Feature } from '../features.js';
import type { JsonSchema, Type } from '../types/index.js';
import type { CreateRequest } from './bodies.js';
import type { CreateBody, Item, ResourceDefinition, UpdateBody, View } from './definition.js';
import type { Query } from './query.js';

/** A `PUT /<collection>/<id>/<name>`, guarded by the policy rule of the same name unless `rule` says otherwise. */
export interface Action<Current = never, Body = unknown> {
  readonly body: Type<Body>;
  readonly rule?: string;
  readonly extension?: Feature;
  /** Set when the reply is the object itself, not wrapped under its name. */
  readonly unwrapped?: true;
  /** The shape of what `run` returns. */
  readonly response?: JsonSchema;
  /** Resolves to the reply, or to nothing for a reply that shows the object as it then is. */
  run(tx: Transaction, caller: Caller, current: Current, body: Body): Promise<unknown>;
}

/** Lets `run` infer its body from `body`. */
export function action<Current, Body>(declaration: Action<Current, Body>): Action<Current> {
  return declaration;
}

/** A write that has been parsed, and that policy has allowed. */
export type CheckedWrite =
  | ({ readonly verb: 'create' } & CreateRequest)
  | { readonly verb: 'update'; readonly id: string; readonly patch: Item }
  | { readonly verb: 'delete'; readonly id: string };

/** Runs an update's transaction, which ends with `lastStep`, and resolves to the reply. */
export type UpdateAttempt = (lastStep?: (tx: Transaction) => Promise<void>) => Promise<unknown>;

/** What lets a create share round trips with the steps before and after it. */
export interface CreateSteps<Ahead> {
  /** What the handler's `readAhead` resolved to. */
  readonly ahead: Ahead;
  /** May be called right after the last writes are issued, so that the reply is read in their round trip. */
  readonly readBack: (ids: readonly string[]) => void;
}

/** Deletes many top-level objects in a fixed number of statements. */
export interface BulkDelete<Current> {
  lock(ids: readonly string[]): Locking;
  delete(tx: Transaction, caller: Caller, current: readonly Current[]): Promise<unknown>;
}

/**
 * All that is particular to a resource; mark the provider with `@HandlesResource()`. Parsing, policy, the transaction,
 * `If-Match`, notifications and the reply are done around it. A method that is left out is not served.
 */
export interface ResourceHandler<D extends ResourceDefinition = ResourceDefinition, Ahead = unknown> {
  readonly definition: D;

  /** Reads the objects that the viewer may see, in a fixed number of queries. */
  read(session: Session, query: Query): Promise<View<D>[]>;

  /** Makes the objects that come into being when they are first listed. */
  beforeList?(caller: Caller, filters: Query['filters']): Promise<void>;

  /** What to lock before each write to an object, which may not exist, or to its children. It raises the revision. */
  lock?(id: string): Locking;

  /** For each body, the facts about other objects that its policy rules read, such as `network:project_id`. */
  policyFacts?(tx: Transaction, caller: Caller, bodies: readonly CreateBody<D>[]): Promise<Target[]>;

  /** Reads for `create` in the round trip of `policyFacts`. Policy has not spoken yet, so it must neither write nor refuse. */
  readAhead?(tx: Transaction, bodies: readonly CreateBody<D>[]): Promise<Ahead>;

  /** Resolves to the new objects' ids, in order. */
  create?(
    tx: Transaction,
    caller: Caller,
    bodies: readonly CreateBody<D>[],
    parentId: string,
    steps: CreateSteps<Ahead>,
  ): Promise<string[]>;
  /** A new object as the reply to its create shows it, where that differs from how it reads afterwards. */
  asCreated?(made: View<D>, body: CreateBody<D>): View<D>;
  /** `readBack` is as in `CreateSteps`. */
  update?(
    tx: Transaction,
    caller: Caller,
    current: View<D>,
    patch: UpdateBody<D>,
    readBack: () => void,
  ): Promise<unknown>;
  delete?(tx: Transaction, caller: Caller, current: View<D>): Promise<unknown>;

  /** For a top-level resource of which clients write many at once: their creates and deletes may share transactions. */
  readonly together?: BulkDelete<View<D>>;
  /** For another resource whose bulk create takes few statements, so that undoing one does too. */
  readonly undoBulk?: BulkDelete<View<D>>;

  /** For an update that may need another service's consent, which is asked for between attempts. */
  admitUpdate?(attempt: UpdateAttempt): Promise<unknown>;

  /** For an object that another service keeps: these run once policy has allowed the write, before its transaction. */
  forwardUpdate?(current: View<D>, patch: UpdateBody<D>): Promise<unknown>;
  forwardDelete?(current: View<D>): Promise<unknown>;

  /** For a top-level resource whose writes another service does, through `Api.writesOf`. Resolves to the reply. */
  delegate?(caller: Caller, write: CheckedWrite): Promise<unknown>;

  readonly actions?: Readonly<Record<string, Action<View<D>>>>;
}

export const HandlesResource = DiscoveryService.createDecorator();
