/** Who makes a request, under the names that oslo.policy rules use. */
export interface Credentials {
  readonly user_id?: string;
  readonly user_name?: string;
  readonly user_domain_id?: string;
  readonly project_id?: string;
  readonly project_name?: string;
  readonly project_domain_id?: string;
  /** Set only by a domain-scoped token. */
  readonly domain_id?: string;
  /** Set only by a system-scoped token. */
  readonly system_scope?: string;
  readonly roles: readonly string[];
  readonly is_admin_project?: boolean;
  /** The `service_*` values describe the service that acts on the user's behalf, from `X-Service-Token`. */
  readonly service_user_id?: string;
  readonly service_user_domain_id?: string;
  readonly service_project_id?: string;
  readonly service_project_domain_id?: string;
  readonly service_roles?: readonly string[];
}

export type TokenScope = 'system' | 'domain' | 'project';

export function scopeOf(credentials: Credentials): TokenScope {
  if (credentials.system_scope) return 'system';
  return credentials.domain_id ? 'domain' : 'project';
}

/** What the left side of a check can name: the credentials, their older names, and what policy derives from them. */
export type Subject = Readonly<Record<string, unknown>> & Pick<Credentials, 'roles'>;

export function subjectOf(credentials: Credentials): Subject {
  return {
    ...credentials,
    user: credentials.user_id,
    domain: credentials.domain_id,
    user_domain: credentials.user_domain_id,
    project_domain: credentials.project_domain_id,
    system: credentials.system_scope,
  };
}
