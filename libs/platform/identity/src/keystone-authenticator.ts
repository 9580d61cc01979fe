import type { IncomingHttpHeaders } from 'node:http';
import type { Credentials } from '@deuteron/platform/policy';
import { allNamed, StartupError, type Config } from '@deuteron/platform/runtime';
import { permits } from './access-rules.js';
import { Authenticator, headerValue, Unauthenticated, type RequestLine } from './authenticator.js';
import { TokenCacheOptions, TokenOptions, withoutBlanks } from './options.js';
import { defineService, ServiceSession } from './service-session.js';
import { TokenValidator, type ValidatedToken } from './token-validator.js';

export const KEYSTONE = defineService({
  name: 'Keystone',
  section: 'keystone_authtoken',
  type: 'identity',
  interface: 'internal',
});

/** Believes only what Keystone says of `X-Auth-Token` and `X-Service-Token`; no other header is read. */
export class KeystoneAuthenticator extends Authenticator {
  private readonly options: TokenOptions;
  private readonly keystone: ServiceSession;
  private readonly tokens: TokenValidator;
  private readonly challenge: string;
  private readonly delegations = new WeakMap<Credentials, WeakMap<Credentials, Credentials>>();

  constructor(config: Config) {
    super();
    this.options = withoutBlanks(config.get(TokenOptions));
    this.keystone = new ServiceSession(config, KEYSTONE);
    if (!this.keystone.authUrl) {
      throw new StartupError(
        'auth_strategy = keystone needs auth_type, auth_url and credentials in [keystone_authtoken]; to run without Keystone, set auth_strategy = noauth',
      );
    }
    const { token_cache_size } = config.get(TokenCacheOptions);
    this.tokens = new TokenValidator(this.keystone, this.options.token_cache_time, token_cache_size);
    this.challenge = `Keystone uri="${this.options.www_authenticate_uri ?? this.keystone.authUrl}"`;
  }

  async authenticate(headers: IncomingHttpHeaders, request?: RequestLine): Promise<Credentials> {
    const userToken = headerValue(headers, 'x-auth-token');
    const serviceToken = headerValue(headers, 'x-service-token');
    if (!userToken) throw this.refusal('This request needs a Keystone token in X-Auth-Token.');
    if (serviceToken) return this.authenticateDelegated(userToken, serviceToken, request);
    const user = this.accept(await this.tokens.validate(userToken, false), 'X-Auth-Token');
    this.checkAccessRules(user, request);
    return user.credentials;
  }

  close(): Promise<void> {
    return this.keystone.close();
  }

  /** A service may finish work for a user whose token has run out meanwhile, such as a long migration. */
  private async authenticateDelegated(
    userToken: string,
    serviceToken: string,
    request?: RequestLine,
  ): Promise<Credentials> {
    const { forUser, forService } = await allNamed({
      forUser: this.tokens.validate(userToken, true),
      forService: this.tokens.validate(serviceToken, false),
    });
    const service = this.accept(forService, 'X-Service-Token');
    const { service_token_roles, service_token_roles_required } = this.options;
    const hasServiceRole = service.credentials.roles.some((role) => service_token_roles.includes(role));
    if (!hasServiceRole && service_token_roles_required) {
      throw this.refusal('The token in X-Service-Token does not have a service role.');
    }
    const user = this.accept(forUser, 'X-Auth-Token', hasServiceRole);
    if (!hasServiceRole) this.checkAccessRules(user, request);
    return this.onBehalf(user.credentials, service.credentials);
  }

  private accept(token: ValidatedToken | undefined, header: string, allowExpired = false): ValidatedToken {
    if (token && (allowExpired || token.expiresAt > Date.now())) return token;
    throw this.refusal(`The token in ${header} is invalid or has expired.`);
  }

  private checkAccessRules({ accessRules }: ValidatedToken, request: RequestLine | undefined): void {
    if (!accessRules) return;
    const { service_type } = this.options;
    if (!service_type) {
      throw this.refusal(
        'Application credentials with access rules need [keystone_authtoken] service_type on this server.',
      );
    }
    if (!request || !permits(accessRules, service_type, request)) {
      throw this.refusal("The application credential's access rules do not cover this request.");
    }
  }

  private onBehalf(user: Credentials, service: Credentials): Credentials {
    const byService = this.delegations.get(user) ?? new WeakMap<Credentials, Credentials>();
    const credentials = byService.get(service) ?? {
      ...user,
      service_user_id: service.user_id,
      service_user_domain_id: service.user_domain_id,
      service_project_id: service.project_id,
      service_project_domain_id: service.project_domain_id,
      service_roles: service.roles,
    };
    this.delegations.set(user, byService.set(service, credentials));
    return credentials;
  }

  private refusal(message: string): Unauthenticated {
    return new Unauthenticated(message, this.challenge);
  }
}
