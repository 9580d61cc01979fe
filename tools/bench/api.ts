import { loadTls, ServiceAccount, SessionOptions } from '@deuteron/platform/identity';
import { messageOf } from '@deuteron/platform/runtime';
import { Pool } from 'undici';

/** A bulk call can take a slow server this long. */
const REQUEST_TIMEOUT_MS = 300_000;
const SIGN_IN_TIMEOUT_MS = 30_000;
const ORIGIN_OF_OPTIONS = 'OS_* variables';

export interface Resource {
  id: string;
  [attribute: string]: unknown;
}

export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** A Neutron client that does as little as it can, since it may share its cores with the server. */
export class Api {
  private readonly pool: Pool;
  private readonly root: string;
  private readonly account?: ServiceAccount;

  constructor(
    url: string,
    private readonly env: NodeJS.ProcessEnv,
    private readonly headers: Record<string, string> = {},
    version = 'v2.0',
  ) {
    const { origin, pathname, protocol } = new URL(url);
    const options = optionsFrom(env);
    const tls = loadTls(ORIGIN_OF_OPTIONS, options);
    this.root = `${pathname.replace(/(?:\/v2\.0|\/v3)?\/*$/, '')}/${version}/`;
    this.pool = new Pool(origin, {
      headersTimeout: REQUEST_TIMEOUT_MS,
      ...(protocol === 'https:' && { connect: { ...tls, secureContext: tls.secureContext() } }),
    });
    if (options.auth_url && options.auth_type !== 'none') {
      this.account = new ServiceAccount(ORIGIN_OF_OPTIONS, options, tls, SIGN_IN_TIMEOUT_MS);
    }
  }

  /** A client of the Keystone at which this one signs in, if it does. That API has the same form. */
  keystone(): Api | undefined {
    return this.account && new Api(this.account.authUrl, this.env, {}, 'v3');
  }

  /** The reply's text, so that the caller can keep parsing it out of a measurement. */
  async send(method: string, path: string, body?: object): Promise<string> {
    const headers = {
      'content-type': 'application/json',
      'x-auth-token': (await this.account?.grant())?.token,
      ...this.headers,
    };
    const reply = await this.pool
      .request({ method, path: this.root + path, headers, body: body && JSON.stringify(body) })
      .catch((error: unknown) => {
        throw new Error(`${method} ${path} got no answer: ${messageOf(error)}`);
      });
    const text = await reply.body.text();
    if (reply.statusCode < 300) return text;
    throw new ApiError(
      reply.statusCode,
      `${method} ${path} got ${reply.statusCode}: ${this.explain(reply.statusCode, text)}`,
    );
  }

  async create(collection: string, attributes: object, member = memberOf(collection)): Promise<Resource> {
    return unwrap(await this.send('POST', collection, { [member]: attributes }), member) as Resource;
  }

  async createAll(collection: string, items: object[]): Promise<Resource[]> {
    return unwrap(await this.send('POST', collection, { [collection]: items }), collection) as Resource[];
  }

  createPorts(ports: object[]): Promise<Resource[]> {
    return this.createAll('ports', ports);
  }

  async update(collection: string, id: string, attributes: object): Promise<Resource> {
    const member = memberOf(collection);
    return unwrap(await this.send('PUT', `${collection}/${id}`, { [member]: attributes }), member) as Resource;
  }

  async show(collection: string, id: string): Promise<Resource> {
    return unwrap(await this.send('GET', `${collection}/${id}`), memberOf(collection)) as Resource;
  }

  async list(collection: string, query: string): Promise<Resource[]> {
    return unwrap(await this.send('GET', `${collection}?${query}`), collection.replaceAll('-', '_')) as Resource[];
  }

  async delete(collection: string, id: string): Promise<void> {
    await this.send('DELETE', `${collection}/${id}`);
  }

  async close(): Promise<void> {
    await Promise.all([this.pool.destroy(), this.account?.close()]);
  }

  private explain(status: number, text: string): string {
    if (status === 401 && !this.account) return 'it needs a token; set OS_AUTH_URL and the other OS_* variables';
    const hint = text.includes('OverQuota') ? ' (see --raise-quotas)' : '';
    return text.replace(/\s+/g, ' ').slice(0, 300) + hint;
  }
}

export function portsIn(text: string): Resource[] {
  return unwrap(text, 'ports') as Resource[];
}

function memberOf(collection: string): string {
  return collection.slice(0, -1).replaceAll('-', '_');
}

function unwrap(text: string, key: string): unknown {
  const content = text.startsWith('{') ? (JSON.parse(text) as Record<string, unknown>)[key] : undefined;
  if (!content) throw new Error(`The reply has no "${key}"; is --url a Neutron API?`);
  return content;
}

/** Each variable is keystoneauth's option of the same name, apart from the three for TLS. */
function optionsFrom(env: NodeJS.ProcessEnv): SessionOptions {
  const variables = Object.entries(env).filter(([name, value]) => name.startsWith('OS_') && value);
  const named = Object.fromEntries(variables.map(([name, value]) => [name.slice(3).toLowerCase(), value]));
  const tls = { cafile: named.cacert, certfile: named.cert, keyfile: named.key };
  const insecure = /^(?:1|true|yes)$/i.test(named.insecure ?? '');
  const defaults = { auth_type: 'password', default_domain_id: 'default' };
  return Object.assign(new SessionOptions(), defaults, { ...named, ...tls, insecure });
}
