import type { Credentials } from '@deuteron/platform/policy';
import { Unavailable } from '@deuteron/platform/runtime';
import type { AccessRule } from './access-rules.js';

interface Named {
  id: string;
  name?: string;
  domain?: { id: string };
}

export interface CatalogEntry {
  type: string;
  endpoints?: { interface: string; url: string; region_id?: string; region?: string }[];
}

/** What the Identity API v3 says of a token, as far as it is used here. */
export interface TokenBody {
  expires_at: string;
  user: Named;
  project?: Named;
  domain?: Named;
  system?: { all?: boolean };
  roles?: { name: string }[];
  is_admin_project?: boolean;
  catalog?: CatalogEntry[];
  application_credential?: { access_rules?: AccessRule[] | null };
}

export function tokenIn(body: unknown): TokenBody {
  const token = (body as { token?: Partial<TokenBody> } | null | undefined)?.token;
  if (typeof token?.user?.id !== 'string' || !token.expires_at || Number.isNaN(Date.parse(token.expires_at))) {
    throw new Unavailable('Keystone', 'its reply is not an Identity v3 token; check auth_url');
  }
  return { ...token, user: token.user, expires_at: token.expires_at };
}

export function credentialsOf({ user, project, domain, system, roles = [], is_admin_project }: TokenBody): Credentials {
  return {
    user_id: user.id,
    user_name: user.name,
    user_domain_id: user.domain?.id,
    project_id: project?.id,
    project_name: project?.name,
    project_domain_id: project?.domain?.id,
    domain_id: domain?.id,
    system_scope: system?.all ? 'all' : undefined,
    roles: roles.map(({ name }) => name),
    // Keystone leaves it out when no admin project is configured, which makes every project one.
    is_admin_project: is_admin_project ?? true,
  };
}

/** The URL of the first of `interfaces` that the catalog has for a service in the region. */
export function findEndpoint(
  catalog: readonly CatalogEntry[],
  type: string,
  interfaces: readonly string[],
  region: string | undefined,
): string | undefined {
  const endpoints = catalog
    .filter((service) => service.type === type)
    .flatMap((service) => service.endpoints ?? [])
    .filter((endpoint) => !region || (endpoint.region_id ?? endpoint.region) === region);
  // Older configurations say publicURL for public.
  const wanted = interfaces.map((name) => name.toLowerCase().replace(/url$/, ''));
  return wanted.flatMap((name) => endpoints.filter((endpoint) => endpoint.interface === name))[0]?.url;
}

/** Keystone's URL is configured and listed with or without a version. */
export function identityV3(url: string): string {
  return `${url.replace(/(?:\/v(?:3|2\.0))?\/*$/, '')}/v3`;
}
