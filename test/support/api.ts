/** An object of the API, or its id. */
export type Ref = string | { id: string };

/** A list repeats its key. */
export type Query = Record<string, unknown>;

export interface RequestOptions {
  /** Sent as JSON, unless it is a string or bytes already. */
  body?: unknown;
  query?: Query;
  /** `undefined` leaves out a header that would be sent otherwise. */
  headers?: Record<string, string | undefined>;
}

export const idOf = (ref: Ref) => (typeof ref === 'string' ? ref : ref.id);

export class Reply {
  readonly status: number;
  readonly headers: Record<string, string>;
  readonly text: string;
  /** The text, parsed, if it is JSON. */
  readonly body;

  constructor(response: Response, text: string) {
    this.status = response.status;
    this.headers = Object.fromEntries(response.headers);
    this.text = text;
    this.body = text && this.headers['content-type']?.includes('json') ? JSON.parse(text) : undefined;
  }
}

export class ApiError extends Error {
  readonly reply: Reply;
  readonly status: number;
  /** `NeutronError.type`. */
  readonly type?: string;

  constructor(request: string, reply: Reply) {
    super(`${request} was answered with ${reply.status} ${reply.text}`);
    this.reply = reply;
    this.status = reply.status;
    this.type = reply.body?.NeutronError?.type;
  }
}

/** Sends requests to one API with the same headers. */
export class Client {
  readonly origin: string;
  readonly headers: Record<string, string>;

  constructor(origin: string, headers: Record<string, string> = {}) {
    this.origin = origin;
    this.headers = headers;
  }

  /** Resolves whatever the status is. A path that does not start with a slash is under /v2.0/. */
  async request(method: string, path: string, { body, query = {}, headers }: RequestOptions = {}): Promise<Reply> {
    const url = new URL(path, `${this.origin}/v2.0/`);
    for (const [name, values] of Object.entries(query)) {
      for (const value of [values].flat()) url.searchParams.append(name, String(value));
    }
    const json = body === undefined ? {} : { 'content-type': 'application/json' };
    const named = Object.entries({ ...json, ...this.headers, ...headers });
    const sent = Object.fromEntries(named.map(([name, value]) => [name.toLowerCase(), value]));
    const response = await fetch(url, {
      method,
      headers: Object.entries(sent).filter(([, value]) => value !== undefined),
      body: typeof body === 'string' || body instanceof Uint8Array ? body : JSON.stringify(body),
    });
    const reply = new Reply(response, await response.text());
    await globalThis.deuteronWorker().checkConformance(method, url.pathname, reply.status, reply.body);
    return reply;
  }

  /** Resolves to the body of a success, and rejects with an `ApiError` otherwise. */
  async send(method: string, path: string, options?: RequestOptions) {
    const reply = await this.request(method, path, options);
    if (reply.status >= 300) throw new ApiError(`${method} ${path}`, reply);
    return reply.body;
  }

  /** Any collection by its path, such as `qos/policies`. */
  collection(path: string, keys?: Keys): Collection {
    return new Collection(this, path, keys);
  }
}

/** The keys that wrap a collection's objects in bodies, where they do not follow from its path. */
export interface Keys {
  singular?: string;
  plural?: string;
}

/** Wraps what it sends and unwraps what it receives. */
export class Collection {
  readonly path: string;
  readonly #client: Client;
  readonly #plural: string;
  readonly #singular: string;

  constructor(client: Client, path: string, keys: Keys = {}) {
    this.path = path;
    this.#client = client;
    this.#plural = keys.plural ?? path.split('/').at(-1).replaceAll('-', '_');
    this.#singular = keys.singular ?? this.#plural.replace(/ies$/, 'y').replace(/(?<!s)s$/, '');
  }

  async create(attributes: object = {}, options?: RequestOptions) {
    const body = { [this.#singular]: attributes };
    return (await this.#client.send('POST', this.path, { body, ...options }))[this.#singular];
  }

  async createMany(list: object[], options?: RequestOptions) {
    const body = { [this.#plural]: list };
    return (await this.#client.send('POST', this.path, { body, ...options }))[this.#plural];
  }

  async list(query?: Query) {
    return (await this.#client.send('GET', this.path, { query }))[this.#plural];
  }

  async show(ref: Ref, query?: Query) {
    return (await this.#client.send('GET', this.pathOf(ref), { query }))[this.#singular];
  }

  async update(ref: Ref, attributes: object, options?: RequestOptions) {
    const body = { [this.#singular]: attributes };
    return (await this.#client.send('PUT', this.pathOf(ref), { body, ...options }))[this.#singular];
  }

  async delete(ref: Ref, options?: RequestOptions): Promise<void> {
    await this.#client.send('DELETE', this.pathOf(ref), options);
  }

  /** PUTs to an action, such as `add_router_interface`. Neither body is wrapped or unwrapped. */
  async act(ref: Ref, action: string, body?: object, options?: RequestOptions) {
    return await this.#client.send('PUT', `${this.pathOf(ref)}/${action}`, { body, ...options });
  }

  /** GETs what lies below an object, such as `details`. The body is not unwrapped. */
  async read(ref: Ref, below: string, query?: Query) {
    return await this.#client.send('GET', `${this.pathOf(ref)}/${below}`, { query });
  }

  /** The collection below an object, such as a port's `bindings`. */
  nested(ref: Ref, name: string, keys?: Keys): Collection {
    return new Collection(this.#client, `${this.pathOf(ref)}/${name}`, keys);
  }

  pathOf(ref: Ref): string {
    return `${this.path}/${encodeURIComponent(idOf(ref))}`;
  }
}
