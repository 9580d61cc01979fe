import { randomBytes } from 'node:crypto';
import { type Answer, type Request, StandIn } from './stand-in.ts';

export const REGION = 'RegionOne';
const PASSWORD = 'stand-in';
const DOMAIN = { id: 'default', name: 'Default' };
const HOUR_MS = 3_600_000;

export const newId = () => randomBytes(16).toString('hex');

export interface Identity {
  name: string;
  /** Taken as they are: none is implied by another. */
  roles: string[];
  userId?: string;
  /** Its project, unless `scope` names another kind of scope. */
  projectId?: string;
  scope?: 'project' | 'domain' | 'system' | 'unscoped';
  expiresAt?: Date;
}

/** Issues and validates tokens as Keystone's v3 API does. */
export class Keystone extends StandIn {
  /** Service types and their URLs. */
  readonly catalog: Record<string, string> = {};
  /** The projects that can be found by name. */
  readonly projects: { id: string; name: string }[] = [];
  readonly #tokens = new Map<string, { expires_at: string }>();

  get url(): string {
    return `${this.origin}/v3`;
  }

  /** The options with which a service signs in. */
  account(username: string) {
    const domains = { user_domain_name: DOMAIN.name, project_domain_name: DOMAIN.name };
    const secret = { auth_type: 'password', username, password: PASSWORD };
    return { auth_url: this.url, ...secret, project_name: 'service', ...domains, region_name: REGION };
  }

  issue({ name, roles, userId = newId(), projectId = newId(), scope = 'project', expiresAt }: Identity): string {
    const scopes = {
      project: { project: { id: projectId, name: `project-${projectId}`, domain: DOMAIN }, is_domain: false },
      domain: { domain: DOMAIN },
      system: { system: { all: true } },
      unscoped: {},
    };
    const token = `gAAAA${randomBytes(24).toString('base64url')}`;
    const document = {
      methods: ['password'],
      user: { id: userId, name, domain: DOMAIN },
      audit_ids: [newId()],
      issued_at: new Date().toISOString(),
      expires_at: (expiresAt ?? new Date(Date.now() + HOUR_MS)).toISOString(),
      roles: roles.map((role) => ({ id: role, name: role })),
      ...scopes[scope],
    };
    this.#tokens.set(token, document);
    return token;
  }

  revoke(token: string): void {
    this.#tokens.delete(token);
  }

  isValid(token: unknown): boolean {
    return Date.parse(this.#tokens.get(String(token))?.expires_at) > Date.now();
  }

  /** How often a token's validation was asked for. */
  validationsOf(token: string): number {
    return this.requests.filter(({ headers }) => headers['x-subject-token'] === token).length;
  }

  protected answer({ method, path, query, headers, body }: Request): Answer {
    const version = { id: 'v3.14', status: 'stable', links: [{ rel: 'self', href: `${this.url}/` }] };
    switch (`${method} ${path.replace(/\/$/, '')}`) {
      case 'GET ':
        return { status: 300, body: { versions: { values: [version] } } };
      case 'GET /v3':
        return { status: 200, body: { version } };
      case 'POST /v3/auth/tokens':
        return this.#signIn(body.auth.identity.password?.user);
      case 'GET /v3/auth/tokens':
        if (!this.isValid(headers['x-auth-token'])) return { status: 401 };
        return this.#describe(200, String(headers['x-subject-token']));
      case 'GET /v3/projects':
        if (!this.isValid(headers['x-auth-token'])) return { status: 401 };
        return { status: 200, body: { projects: this.projects.filter(({ name }) => name === query.name) } };
      default:
        return { status: 404 };
    }
  }

  #signIn(user?: { name: string; password: string }): Answer {
    if (user?.password !== PASSWORD) return { status: 401 };
    return this.#describe(201, this.issue({ name: user.name, roles: ['admin', 'service', 'member', 'reader'] }));
  }

  #describe(status: number, token: string): Answer {
    if (!this.isValid(token)) return { status: 404 };
    const catalog = Object.entries({ identity: this.url, ...this.catalog }).map(([type, url]) => ({
      id: type,
      type,
      name: type,
      endpoints: ['public', 'internal', 'admin'].map((kind) => ({
        interface: kind,
        region: REGION,
        region_id: REGION,
        url,
      })),
    }));
    return { status, headers: { 'x-subject-token': token }, body: { token: { ...this.#tokens.get(token), catalog } } };
  }
}
