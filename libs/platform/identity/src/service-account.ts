import { createLogger, StartupError, Unavailable } from '@deuteron/platform/runtime';
import { headerValue } from './authenticator.js';
import { HttpPeer, ServiceFailed } from './http-peer.js';
import type { SessionOptions } from './options.js';
import { signInRequest } from './sign-in-request.js';
import type { TlsSettings } from './tls.js';
import { identityV3, tokenIn, type CatalogEntry } from './token.js';

const log = createLogger('identity');

const RENEW_BEFORE_EXPIRY_MS = 120_000;
const PAUSE_AFTER_REFUSAL_MS = 2000;

export interface Grant {
  token: string;
  catalog: readonly CatalogEntry[];
  expiresAt: number;
  renewAt: number;
}

/** Holds the token of the user that a section names, and renews it before it expires. */
export class ServiceAccount {
  readonly authUrl: string;
  private readonly request: object;
  private readonly keystone: HttpPeer;
  private held?: Grant;
  private signingIn?: Promise<Grant>;
  private refusal?: { error: Unavailable; until: number };

  constructor(
    private readonly section: string,
    options: SessionOptions,
    tls: TlsSettings,
    private readonly timeoutMs: number,
  ) {
    if (!options.auth_url)
      throw new StartupError(`[${section}] auth_type = ${String(options.auth_type)} needs auth_url`);
    this.authUrl = options.auth_url;
    this.request = signInRequest(section, options);
    this.keystone = new HttpPeer('Keystone', tls);
  }

  /** A token that is near its end is still used while the next is fetched, so no call waits on a renewal. */
  async grant(): Promise<Grant> {
    const { held } = this;
    if (!held || Date.now() >= held.expiresAt) return this.renew();
    if (Date.now() >= held.renewAt) {
      this.renew().catch((error: unknown) => log.debug({ err: error }, 'Could not renew the service token early'));
    }
    return held;
  }

  /** Forgets a token that a service refused, unless another call has replaced it already. */
  discard(grant: Grant): void {
    if (this.held === grant) this.held = undefined;
  }

  close(): Promise<void> {
    return this.keystone.close();
  }

  private renew(): Promise<Grant> {
    if (this.refusal && performance.now() < this.refusal.until) return Promise.reject(this.refusal.error);
    this.signingIn ??= this.signIn().finally(() => (this.signingIn = undefined));
    return this.signingIn;
  }

  private async signIn(): Promise<Grant> {
    const reply = await this.keystone
      .send({
        method: 'POST',
        url: `${identityV3(this.authUrl)}/auth/tokens`,
        body: this.request,
        deadline: performance.now() + this.timeoutMs,
        repeatable: true,
      })
      .catch((error: unknown) => {
        // The caller's request was never sent, so it cannot be what Keystone failed on.
        throw error instanceof ServiceFailed ? new Unavailable('Keystone', error.detail) : error;
      });
    const token = headerValue(reply.headers, 'x-subject-token');
    if (reply.status >= 300 || !token) throw this.refused(reply.status);
    const { expires_at, catalog = [] } = tokenIn(reply.body);
    const expiresAt = Date.parse(expires_at);
    const renewAt = expiresAt - Math.min(RENEW_BEFORE_EXPIRY_MS, (expiresAt - Date.now()) / 2);
    this.held = { token, catalog, expiresAt, renewAt };
    return this.held;
  }

  /** Checking a password is slow for Keystone, so a wrong one is not tried again for every request. */
  private refused(status: number): Unavailable {
    const suspect = status === 401 ? 'the credentials' : 'auth_url and the credentials';
    const error = new Unavailable('Keystone', `signing in got ${status}; check ${suspect} in [${this.section}]`);
    this.refusal = { error, until: performance.now() + PAUSE_AFTER_REFUSAL_MS };
    log.error(error.message);
    return error;
  }
}
