import type { Authority, Credentials, Target } from '@deuteron/platform/policy';
import { currentRequestId } from '@deuteron/platform/runtime';
import { ApiError } from './errors.js';
import { refusal } from './refusal.js';

/** For whom a read is made. `projectId` also decides what counts as shared. */
export interface Viewer {
  readonly projectId: string | null;
  readonly seesAllProjects: boolean;
}

/** For reads that the server makes on its own account. */
export const EVERYTHING: Viewer = { projectId: null, seesAllProjects: true };

/** Whose share of the server a request uses. A token for a domain or the system has no project, so its user stands in. */
export function shareOf({ project_id, user_id }: Credentials): string {
  return project_id ?? `user:${user_id ?? ''}`;
}

/** Who makes a request, and what policy lets them do. */
export class Caller implements Viewer {
  readonly projectId: string | null;
  readonly seesAllProjects: boolean;
  readonly isAdmin: boolean;
  readonly requestId = currentRequestId();

  constructor(readonly authority: Authority) {
    this.projectId = authority.credentials.project_id ?? null;
    this.seesAllProjects = authority.hasGlobalAccess || authority.isService;
    this.isAdmin = authority.isAdmin;
  }

  /** The same project, with nothing hidden. */
  get unrestricted(): Viewer {
    return { projectId: this.projectId, seesAllProjects: true };
  }

  /** The caller as notifications and calls carry it, under oslo.context's names. */
  get context(): Record<string, unknown> {
    const { credentials } = this.authority;
    return {
      ...credentials,
      user: credentials.user_id,
      tenant_id: credentials.project_id,
      tenant_name: credentials.project_name,
      is_admin: this.isAdmin,
      has_global_access: this.authority.hasGlobalAccess,
      can_set_project_id: this.authority.canSetProjectId,
      request_id: this.requestId,
    };
  }

  /**
   * Runs a request's work, and again with the answers of the policy servers that its rules turn out to need. A write runs
   * again only if it was refused, since it has then stored nothing.
   */
  withRemoteChecks<T>(kind: 'read' | 'write', work: () => Promise<T>): Promise<T> {
    const mayRepeat = (outcome: PromiseSettledResult<T>): boolean =>
      outcome.status === 'fulfilled'
        ? kind === 'read'
        : outcome.reason instanceof ApiError && [403, 404].includes(outcome.reason.status);
    return this.authority.remote?.settle(work, mayRepeat) ?? work();
  }

  allows(rule: string, target: Target): boolean {
    return this.authority.allows(rule, target);
  }

  enforce(rule: string, target: Target): void {
    if (!this.allows(rule, target)) throw refusal(this.authority, rule, target);
  }
}
