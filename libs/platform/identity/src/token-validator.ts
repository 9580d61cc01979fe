import type { Credentials } from '@deuteron/platform/policy';
import { Unavailable } from '@deuteron/platform/runtime';
import { LRUCache } from 'lru-cache';
import { Counter } from 'prom-client';
import type { AccessRule } from './access-rules.js';
import type { ServiceSession } from './service-session.js';
import { credentialsOf, tokenIn } from './token.js';

const lookups = new Counter({
  name: 'deuteron_token_lookups_total',
  help: 'Tokens presented, by whether the cache answered, or Keystone found them valid or invalid.',
  labelNames: ['outcome'],
});
const cacheHits = lookups.labels('cached');

/** Printable ASCII, and no longer than the web servers in front of Keystone accept in a header. */
const PLAUSIBLE_TOKEN = /^[!-~]{1,8000}$/;
const INVALID_TOKEN_STATUSES = [400, 404, 413, 431];

export interface ValidatedToken {
  credentials: Credentials;
  expiresAt: number;
  accessRules?: readonly AccessRule[];
}

/** Asks Keystone about a token once in `cacheSeconds`, however many requests carry it. The caller checks its expiry. */
export class TokenValidator {
  private readonly cache?: LRUCache<string, ValidatedToken>;
  private readonly pending = new Map<string, Promise<ValidatedToken | undefined>>();

  constructor(
    private readonly keystone: ServiceSession,
    cacheSeconds: number,
    cacheSize: number,
  ) {
    if (cacheSeconds > 0) this.cache = new LRUCache({ max: cacheSize, ttl: cacheSeconds * 1000, ttlResolution: 0 });
  }

  /** Undefined for a token that Keystone does not accept. */
  validate(token: string, allowExpired: boolean): ValidatedToken | Promise<ValidatedToken | undefined> {
    const cached = this.cache?.get(token);
    if (cached) {
      cacheHits.inc();
      return cached;
    }
    const key = `${String(allowExpired)} ${token}`;
    let answer = this.pending.get(key);
    if (!answer) {
      answer = this.ask(token, allowExpired).finally(() => this.pending.delete(key));
      this.pending.set(key, answer);
    }
    return answer;
  }

  private async ask(token: string, allowExpired: boolean): Promise<ValidatedToken | undefined> {
    const validated = PLAUSIBLE_TOKEN.test(token) ? await this.fetch(token, allowExpired) : undefined;
    lookups.inc({ outcome: validated ? 'valid' : 'invalid' });
    if (validated) this.cache?.set(token, validated);
    return validated;
  }

  private async fetch(token: string, allowExpired: boolean): Promise<ValidatedToken | undefined> {
    const path = `/auth/tokens?nocatalog${allowExpired ? '&allow_expired=1' : ''}`;
    // The second header promises that we enforce access rules; without it Keystone rejects tokens that have some.
    const headers = { 'x-subject-token': token, 'openstack-identity-access-rules': '1' };
    const { status, body } = await this.keystone.request('GET', path, { headers });
    if (INVALID_TOKEN_STATUSES.includes(status)) return undefined;
    if (status !== 200) {
      throw new Unavailable('Keystone', `validating a token got ${status}; [keystone_authtoken] needs a service user`);
    }
    const description = tokenIn(body);
    return {
      credentials: credentialsOf(description),
      expiresAt: Date.parse(description.expires_at),
      accessRules: description.application_credential?.access_rules ?? undefined,
    };
  }
}
