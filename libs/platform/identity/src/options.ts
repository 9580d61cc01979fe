import { BoolOption, FloatOption, IntOption, ListOption, Section, StringOption } from '@deuteron/platform/runtime';
import { IsIn, IsPositive, IsUrl, Min } from 'class-validator';

const HTTP_URL = { protocols: ['http', 'https'], require_protocol: true, require_tld: false, allow_underscores: true };
const IsHttpUrl = () => IsUrl(HTTP_URL, { message: 'must be an http:// or https:// URL', validateIf: isNotBlank });

function isNotBlank(_options: object, value: unknown): boolean {
  return value !== '';
}

/** Templates leave `name =` for what they do not set, which reads as if the line were absent. */
export function withoutBlanks<T extends object>(options: T): T {
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== '')) as T;
}

@Section('DEFAULT')
export class AuthStrategyOptions {
  @StringOption('How callers are identified: keystone, or noauth, which lets anyone act as an administrator.')
  @IsIn(['keystone', 'noauth'])
  auth_strategy = 'keystone';
}

@Section('keystone_authtoken')
export class TokenOptions {
  @StringOption("Keystone's public URL, named in a 401. Defaults to auth_url.", {
    formerly: ['auth_uri'],
  })
  @IsHttpUrl()
  www_authenticate_uri?: string;

  @IntOption(
    'Seconds for which a validated token is trusted, and so a revoked one still works. -1 turns the cache off.',
  )
  @Min(-1)
  token_cache_time = 300;

  @ListOption('Roles that make the token in X-Service-Token that of a service.')
  service_token_roles = ['service'];

  @BoolOption(
    "Refuse an X-Service-Token that has none of service_token_roles. When false, any valid token will do, but only a service's excuses expiry and access rules.",
  )
  service_token_roles_required = true;

  @StringOption("This service's type in the catalog. Application credentials that have access rules need it.")
  service_type?: string;
}

@Section('deuteron')
export class TokenCacheOptions {
  @IntOption('The most validated tokens that one gateway remembers.')
  @Min(1)
  token_cache_size = 10_000;
}

/** keystoneauth's options, which every section that describes a peer repeats. */
export class SessionOptions {
  @StringOption('How to sign in: password, v3password, v3applicationcredential or none.', { formerly: ['auth_plugin'] })
  @IsIn(['password', 'v3password', 'v3applicationcredential', 'none', 'noauth'], { validateIf: isNotBlank })
  auth_type?: string;

  @StringOption('Another section to take auth_type and the credentials from.')
  auth_section?: string;

  @StringOption("Keystone's URL, with or without /v3.")
  @IsHttpUrl()
  auth_url?: string;

  @StringOption('The user, by id.') user_id?: string;
  @StringOption('The user, by name.', { formerly: ['user_name', 'user-name'] }) username?: string;
  @StringOption("The user's password.", { secret: true }) password?: string;
  @StringOption("The user's domain, by id.") user_domain_id?: string;
  @StringOption("The user's domain, by name.") user_domain_name?: string;
  @StringOption('The project to act in, by id.', { formerly: ['tenant_id', 'tenant-id'] }) project_id?: string;
  @StringOption('The project to act in, by name.', { formerly: ['tenant_name', 'tenant-name'] }) project_name?: string;
  @StringOption("The project's domain, by id.") project_domain_id?: string;
  @StringOption("The project's domain, by name.") project_domain_name?: string;
  @StringOption('The domain of a user or project that names none, by id.') default_domain_id?: string;
  @StringOption('The domain of a user or project that names none, by name.') default_domain_name?: string;
  @StringOption('The domain to act in instead of a project, by id.') domain_id?: string;
  @StringOption('The domain to act in instead of a project, by name.') domain_name?: string;
  @StringOption('"all" to act on the whole system instead of a project.') system_scope?: string;
  @StringOption('The trust to act under instead of a project.') trust_id?: string;
  @StringOption('The application credential, by id.') application_credential_id?: string;
  @StringOption('The application credential, by name; needs its user.') application_credential_name?: string;
  @StringOption("The application credential's secret.", { secret: true }) application_credential_secret?: string;

  @StringOption("The region of the service's endpoint in the catalog.")
  region_name?: string;

  @ListOption(
    'The endpoints to use, in order of preference: public, internal, admin. By default public, and internal for Keystone.',
    {
      formerly: ['interface', 'endpoint_type'],
    },
  )
  valid_interfaces?: string[];

  @StringOption("The service's URL, instead of the one in the catalog.", { formerly: ['endpoint'] })
  @IsHttpUrl()
  endpoint_override?: string;

  @StringOption("PEM file of the authorities to trust, instead of the system's.", { formerly: ['ca_cert'] })
  cafile?: string;
  @StringOption('PEM file of the client certificate.') certfile?: string;
  @StringOption('PEM file of the client key, unless certfile holds it.') keyfile?: string;
  @BoolOption("Do not verify the server's certificate.") insecure = false;

  @FloatOption('Seconds after which a call fails, signing in included.', { formerly: ['http_connect_timeout'] })
  @IsPositive()
  timeout = 8;
}
