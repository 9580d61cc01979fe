import { Section, StartupError, Unavailable, withDeadline, type Config } from '@deuteron/platform/runtime';
import { HttpPeer, timeLeft, type Exchange, type ServiceReply } from './http-peer.js';
import { SessionOptions, withoutBlanks } from './options.js';
import { ServiceAccount, type Grant } from './service-account.js';
import { loadTls } from './tls.js';
import { findEndpoint, identityV3 } from './token.js';

export interface Service {
  /** As messages name it: `Nova`. */
  name: string;
  /** Its section of the configuration: `nova`. */
  section: string;
  /** Its type in the catalog: `compute`. */
  type: string;
  /** The catalog's interface to use when the section names none; `public` unless given. */
  interface?: string;
  /**
   * Only a relay calls it, which limits its own calls and backs off for each item. A request that hangs or gets a 5xx
   * then neither opens the breaker nor keeps others from a connection.
   */
  relayed?: boolean;
}

export interface ServiceRequest {
  body?: unknown;
  headers?: Record<string, string>;
  /** A user's token, to act as that user and not as the section's. A 401 is then returned like any other reply. */
  token?: string;
  timeoutMs?: number;
}

/** Describes a peer and declares its section's options. Call it at the top level of a module. */
export function defineService(service: Service): Service {
  Section(service.section)(SessionOptions);
  return service;
}

/** As in keystoneauth, an `auth_section` gives the way to sign in. The region, TLS and the timeout stay the section's own. */
function signInOptions(
  config: Config,
  section: string,
  own: SessionOptions,
): { authSection: string; auth: SessionOptions } {
  const { auth_type, auth_section: authSection = section } = own;
  // Neutron's Placement client reads auth_section as the service's URL when it does not sign in.
  if (auth_type === 'noauth' && /^https?:\/\//.test(authSection))
    return { authSection: section, auth: { ...own, endpoint_override: authSection } };
  return { authSection, auth: withoutBlanks(config.get(SessionOptions, authSection)) };
}

/** Calls another OpenStack service as the user in its section, at the endpoint that the catalog gives. */
export class ServiceSession {
  /** False when the section has neither credentials nor an endpoint: this cloud does not use the service. */
  readonly configured: boolean;
  readonly authUrl?: string;

  private readonly options: SessionOptions;
  private readonly override?: string;
  private readonly account?: ServiceAccount;
  private readonly peer: HttpPeer;

  /** `endpoint` is for a section that names the service's URL in an option of its own, as `[designate] url` does. */
  constructor(
    config: Config,
    private readonly service: Service,
    endpoint?: string,
  ) {
    this.options = withoutBlanks(config.get(SessionOptions, service.section));
    const { authSection, auth } = signInOptions(config, service.section, this.options);
    const tls = loadTls(service.section, this.options);
    this.override = endpoint ?? this.options.endpoint_override;
    if (auth.auth_type === 'none' || auth.auth_type === 'noauth') {
      // Only here is the endpoint part of signing in. Otherwise that of an auth_section is another service's.
      this.override ??= auth.endpoint_override;
      if (!this.override)
        throw new StartupError(`[${service.section}] needs endpoint_override, as it does not sign in`);
    } else if (auth.auth_type) {
      this.account = new ServiceAccount(authSection, auth, tls, this.options.timeout * 1000);
    } else if (auth.auth_url) {
      throw new StartupError(`[${authSection}] has auth_url but no auth_type; set it to password, for example`);
    } else if (authSection !== service.section && !this.override) {
      throw new StartupError(`[${service.section}] auth_section names [${authSection}], which has no auth_type`);
    }
    this.configured = this.account !== undefined || this.override !== undefined;
    this.authUrl = this.account?.authUrl;
    this.peer = new HttpPeer(service.name, tls, service.relayed);
  }

  /**
   * Resolves with the service's reply, 4xx included. Rejects with `Unavailable` when trying later is the remedy:
   * no answer in time, a 5xx or 429, or our own credentials refused. The caller escapes what it puts into `path`.
   */
  async request(method: Exchange['method'], path: string, request: ServiceRequest = {}): Promise<ServiceReply> {
    const { name, section } = this.service;
    if (!this.configured) throw new Unavailable(name, `[${section}] has neither auth_type nor endpoint_override`);
    const deadline = performance.now() + (request.timeoutMs ?? this.options.timeout * 1000);
    const attempt = async () => {
      const grant = request.token && this.override ? undefined : await this.grant(deadline);
      const url = this.endpoint(grant) + path;
      const headers = { ...request.headers, 'x-auth-token': request.token ?? grant?.token };
      const reply = await this.peer.send({
        method,
        url,
        headers,
        body: request.body,
        deadline,
        repeatable: method !== 'POST',
      });
      const refused = reply.status === 401 && !request.token;
      if (refused && grant) this.account?.discard(grant);
      return refused ? undefined : reply;
    };
    const reply = (await attempt()) ?? (this.account && (await attempt()));
    if (!reply) throw new Unavailable(name, `it answered 401 to the credentials in [${section}]`);
    return reply;
  }

  /** Signs in, and resolves to the service's URL. */
  async locate(): Promise<string> {
    return this.endpoint(await this.grant(performance.now() + this.options.timeout * 1000));
  }

  /** Fails the calls in flight and closes the connections. */
  async close(): Promise<void> {
    await Promise.all([this.peer.close(), this.account?.close()]);
  }

  private async grant(deadline: number): Promise<Grant | undefined> {
    if (!this.account) return undefined;
    return withDeadline(
      this.account.grant(),
      timeLeft(deadline),
      () => new Unavailable('Keystone', 'no answer in time'),
    );
  }

  private endpoint(grant: Grant | undefined): string {
    const { name, section, type } = this.service;
    const { valid_interfaces = [this.service.interface ?? 'public'], region_name } = this.options;
    const url = this.override ?? findEndpoint(grant?.catalog ?? [], type, valid_interfaces, region_name);
    if (type === 'identity' && this.authUrl) return identityV3(url ?? this.authUrl);
    if (url) return url.replace(/\/+$/, '');
    // The catalog came with the token, so an endpoint that is registered later shows only in a new one.
    if (grant) this.account?.discard(grant);
    const wanted = `${valid_interfaces.join(' or ')} ${type} endpoint${region_name ? ` in region ${region_name}` : ''}`;
    throw new Unavailable(name, `the catalog has no ${wanted}; register one or set [${section}] endpoint_override`);
  }
}
