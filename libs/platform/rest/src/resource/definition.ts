import type { Decision, PolicyRules } from '@deuteron/platform/policy';
import type { ApiErrorClass } from '../errors.js';
import type { Feature } from '../features.js';
import type { Type, TypeOf } from '../types/index.js';
import type { Query } from './query.js';

export interface Attribute {
  readonly type: Type;
  /** Its type in replies, where that differs from the one in requests. */
  readonly view?: Type;
  /** Absent when a create may not set it. */
  readonly create?: 'required' | 'optional' | { readonly default: unknown };
  readonly update?: true;
  readonly filter?: true;
  readonly sort?: true;
  /** Setting it, to other than its default, needs the rule `<action>:<attribute>`, and one for each member used. */
  readonly policy?: true;
  /** `never` for one that only requests or policy use; `sometimes` for one that replies may leave out. */
  readonly shown?: 'never' | 'sometimes';
  /** Kept out of notifications. */
  readonly secret?: true;
  readonly extension?: Feature;
}

export type Attributes = Readonly<Record<string, Attribute>>;

export interface ResourceDefinition<A extends Attributes = Attributes> {
  /** The keys that wrap one object and many in a body. */
  readonly singular: string;
  readonly plural: string;
  /** Under /v2.0, or under one object of the parent. Further paths are other spellings of the first. */
  readonly path: string | readonly string[];
  readonly extension?: Feature;
  /** A child is only reached through its parent, whose id it is filtered by under the name `key`. */
  readonly parent?: { readonly resource: ResourceDefinition; readonly key: string };
  /** The attribute that identifies an object, if not `id`. */
  readonly key?: string;
  /** The noun in its policy rules, if not `singular`. */
  readonly policyName?: string;
  /** Set when it can only be listed, or only be shown. */
  readonly reads?: 'list' | 'show';
  /** Set when it has no rows in the backend, so that it can be created during an outage. */
  readonly storedOnly?: true;
  /** Set when a delete stops traffic. It then gets 503 until the backend has applied it, since a 204 would mislead. */
  readonly deleteRevokesAccess?: true;
  /** Set when replies do not repeat `project_id` as `tenant_id`. */
  readonly withoutTenantId?: true;
  /** Set when a refused write to another project's object gets 404, even though the caller may see the object. */
  readonly refusesGuestsAsMissing?: true;
  readonly notFound: ApiErrorClass<[id: string]>;
  readonly attributes: A;
  /** Query parameters that filter by something other than an attribute. */
  readonly filters?: Readonly<Record<string, Type>>;
  /** Attributes besides `id` by which clients look up a few objects at a time. Such lookups may share a statement. */
  readonly lookedUpBy?: readonly string[];
  readonly rules: PolicyRules;
  /** Whether the rule to read, as decided for a caller, alone says which objects a GET shows, whatever their project. */
  readonly readsAllProjects?: (readable: Decision, filters: Query['filters']) => boolean;
}

export function defineResource<const A extends Attributes>(definition: ResourceDefinition<A>): ResourceDefinition<A> {
  return definition;
}

type Flat<T> = { [Key in keyof T]: T[Key] };
type Named<A extends Attributes, Traits> = { [Name in keyof A]: A[Name] extends Traits ? Name : never }[keyof A];
type Inputs<A extends Attributes, Names extends keyof A> = { [Name in Names]: TypeOf<A[Name]['type']> };
type Outputs<A extends Attributes, Names extends keyof A> = {
  [Name in Names]: A[Name] extends { view: infer V } ? TypeOf<V> : TypeOf<A[Name]['type']>;
};

/** An object as it is read. It may carry more, such as `network:project_id`, for policy; replies leave that out. */
export type View<D extends ResourceDefinition, A extends Attributes = D['attributes']> = Flat<
  Outputs<A, Exclude<keyof A, Named<A, { shown: string }>>> & Partial<Outputs<A, Named<A, { shown: string }>>>
>;

/** A valid create, with its defaults and its project filled in. */
export type CreateBody<D extends ResourceDefinition, A extends Attributes = D['attributes']> = Flat<
  Inputs<A, Named<A, { create: 'required' | { default: unknown } }>> &
    Partial<Inputs<A, Named<A, { create: 'optional' }>>>
>;

export type UpdateBody<D extends ResourceDefinition, A extends Attributes = D['attributes']> = Flat<
  Partial<Inputs<A, Named<A, { update: true }>>>
>;

/** An object of any resource, as the generic code sees it. */
export type Item = Readonly<Record<string, unknown>>;
