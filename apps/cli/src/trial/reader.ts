import { ServiceFailed, ServiceSession } from '@deuteron/platform/identity';
import { StartupError, type Config } from '@deuteron/platform/runtime';
import type { Item } from './differences.js';

const TIMEOUT_MS = 600_000;
/** The collections that can outgrow one reply. */
const PAGED = ['ports', 'security-group-rules'];
const PAGE = 2000;

export interface Reading {
  readonly status: number;
  readonly items: Item[];
  readonly ms: number;
}

/** Reads from one server of the Networking API. */
export class ApiReader {
  readonly #session: ServiceSession;

  constructor(
    config: Config,
    private readonly name: string,
    url: string,
    private readonly token?: string,
  ) {
    this.#session = new ServiceSession(config, { name, section: 'keystone_authtoken', type: 'network' }, url);
  }

  /** The objects of a collection, or the one at an object's path. */
  async read(path: string): Promise<Reading> {
    const started = performance.now();
    const items: Item[] = [];
    for (let query = PAGED.includes(path) ? `?limit=${PAGE}` : ''; ;) {
      const { status, page } = await this.#get(path + query);
      items.push(...page);
      if (query === '' || page.length === 0 || status !== 200)
        return { status, items, ms: performance.now() - started };
      query = `?limit=${PAGE}&marker=${String(page.at(-1)?.id)}`;
    }
  }

  close(): Promise<void> {
    return this.#session.close();
  }

  async #get(path: string): Promise<{ status: number; page: Item[] }> {
    const { status, body } = await this.#session
      .request('GET', `/v2.0/${path}`, { token: this.token, timeoutMs: TIMEOUT_MS })
      .catch((error: unknown) => {
        if (error instanceof ServiceFailed) return { status: 500, body: undefined };
        throw error;
      });
    if (status === 401) throw new StartupError(`${this.name} does not accept the token in OS_TOKEN`);
    if (status !== 200) return { status, page: [] };
    if (typeof body !== 'object' || body === null)
      throw new StartupError(`${this.name} did not answer with JSON: check its URL`);
    const [, content = []] =
      Object.entries(body as Record<string, Item | Item[]>).find(([key]) => !key.endsWith('_links')) ?? [];
    return { status, page: [content].flat() };
  }
}
