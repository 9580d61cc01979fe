/** What rules, policies and groups have in common. */
import {
  ADMIN,
  either,
  MEMBER,
  nameAttribute,
  OLD_ANYONE,
  OLD_OWNER,
  ownedAttributes,
  ownedBy,
  READER,
  replacing,
  standardAttributes,
  tagRules,
  tagsAttribute,
  term,
  type AnyViewer,
} from '@deuteron/core/resources';
import { sql } from '@deuteron/platform/database';
import type { PolicyRules } from '@deuteron/platform/policy';
import { bool, type Viewer } from '@deuteron/platform/rest';

export const searchable = { filter: true, sort: true } as const;

export const commonAttributes = {
  ...ownedAttributes,
  ...nameAttribute,
  ...standardAttributes,
  ...tagsAttribute,
  shared: { type: bool(), create: { default: false }, update: true, policy: true, ...searchable },
} as const;

const WRITER = either(ADMIN, MEMBER);
export const MAY_CHANGE = replacing(OLD_OWNER, WRITER);

export function commonRules(singular: string, plural: string): PolicyRules {
  const shared = `rule:shared_${plural}`;
  const reader = either(ADMIN, READER, shared);
  return {
    [`shared_${plural}`]: term(`field:${plural}:shared=True`),
    [`get_${singular}`]: replacing(either(OLD_OWNER, shared), reader),
    [`create_${singular}`]: replacing(OLD_ANYONE, WRITER),
    [`create_${singular}:shared`]: ADMIN,
    [`update_${singular}`]: MAY_CHANGE,
    [`update_${singular}:shared`]: ADMIN,
    [`delete_${singular}`]: MAY_CHANGE,
    ...tagRules(singular, plural, { get: reader, create: WRITER, update: WRITER, delete: WRITER }),
  };
}

export interface Shareable {
  readonly project_id: string | null;
  readonly shared: boolean | null;
}

/** The `visible` of a listing. Firewalls have no RBAC policies: an object is shared with all projects or with none. */
export const ownOrShared = (viewer: AnyViewer) => [ownedBy(viewer), sql`t.shared = TRUE`];

export function isUsableIn(projectId: string | null, { project_id, shared }: Shareable): boolean {
  return project_id === projectId || Boolean(shared);
}

export function isVisibleTo(viewer: Viewer, object: Shareable): boolean {
  return viewer.seesAllProjects || isUsableIn(viewer.projectId, object);
}
