import type { RbacRow } from '@deuteron/core/resources';
import type { Entity } from '@deuteron/platform/database';
import type { AliasableExpression } from 'kysely';

export interface Owned {
  id: string;
  project_id: string | null;
}

/** One kind of object that needs access to a shared one. */
export interface Users {
  readonly noun: string;
  readonly of: (objectId: string) => AliasableExpression<Owned>;
}

export type UsersByAction = Readonly<Partial<Record<'access_as_shared' | 'access_as_external', readonly Users[]>>>;

/** A type of object that RBAC policies can share. */
export interface Shareable {
  readonly table: Entity<Owned>;
  readonly rbac: Entity<RbacRow>;
  /** It can be shared with the actions that are keys here. */
  readonly users: UsersByAction;
}
