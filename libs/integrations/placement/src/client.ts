import { isDeepStrictEqual } from 'node:util';
import { defineService, ServiceSession, type ServiceReply } from '@deuteron/platform/identity';
import type { Config } from '@deuteron/platform/runtime';
import { accepted, documentWith, listIn, Refused } from './refusals.js';

export const PLACEMENT = defineService({ name: 'Placement', section: 'placement', type: 'placement' });

/** The first version in which allocations, like everything else that is written here, carry a generation. */
const HEADERS = { 'openstack-api-version': 'placement 1.28', accept: 'application/json' };
const CONFLICT_ATTEMPTS = 10;

export interface Provider {
  readonly uuid: string;
  readonly name: string;
  readonly parent_provider_uuid?: string | null;
}

export const LARGEST_AMOUNT = 2 ** 31 - 1;

/** What Placement fills in, spelled out so that an inventory can be compared with the one that it returns. */
export const INVENTORY_DEFAULTS = {
  reserved: 0,
  min_unit: 1,
  max_unit: LARGEST_AMOUNT,
  step_size: 1,
  allocation_ratio: 1,
};

export type Inventory = typeof INVENTORY_DEFAULTS & { total: number };
export type Allocations = Record<string, { resources: Record<string, number> }>;

export function atLeast(allocation: Allocations[string], amounts: Iterable<[string, number]>): Allocations[string] {
  const resources = { ...allocation.resources };
  for (const [name, amount] of amounts) resources[name] = Math.max(amount, resources[name] ?? 0);
  return { ...allocation, resources };
}

/** Documents that are read and written whole, by the member that holds their content. */
interface Contents {
  inventories: Record<string, Inventory>;
  traits: string[];
  aggregates: string[];
  allocations: Allocations;
}

type Method = Parameters<ServiceSession['request']>[0];

function lostRace({ status, body }: ServiceReply): boolean {
  const [first] = (Object(body) as { errors?: { code?: string }[] }).errors ?? [];
  return status === 409 && first?.code === 'placement.concurrent_update';
}

const comparable = (content: object): object => (Array.isArray(content) ? new Set(content) : content);

/** Every write says what should be there, so each can be repeated. */
export class PlacementClient {
  readonly session: ServiceSession;

  constructor(config: Config) {
    this.session = new ServiceSession(config, PLACEMENT);
  }

  /** Placement does not page this list. */
  async providers(filter: { name?: string; uuid?: string; in_tree?: string } = {}): Promise<Provider[]> {
    const query = new URLSearchParams(filter).toString();
    const reply = await this.#send('GET', `/resource_providers${query && `?${query}`}`);
    return listIn('resource_providers', 'listing providers', reply) as Provider[];
  }

  async ensureProvider(provider: Provider): Promise<void> {
    const exists = async () => (await this.providers({ uuid: provider.uuid })).length > 0;
    if (await exists()) return;
    const reply = await this.#send('POST', '/resource_providers', provider);
    // 409 is also the answer when its name belongs to another provider.
    if (reply.status !== 409 || !(await exists())) accepted(`creating provider ${provider.name}`, reply);
  }

  async deleteProvider({ uuid, name }: Provider): Promise<void> {
    const reply = await this.#send('DELETE', `/resource_providers/${uuid}`);
    // A wrong endpoint answers 404 too, but has no list of providers.
    if (reply.status !== 404 || (await this.providers({ uuid })).length > 0)
      accepted(`deleting provider ${name}`, reply);
  }

  /** Sets those of a provider's traits that are `ours`, and leaves an operator's alone. */
  setTraits(uuid: string, wanted: readonly string[], ours: RegExp): Promise<void> {
    return this.#rewrite(`/resource_providers/${uuid}/traits`, 'traits', async (traits) => {
      for (const trait of wanted) if (!traits.includes(trait)) await this.#call('PUT', `/traits/${trait}`);
      return [...traits.filter((trait) => !ours.test(trait)), ...wanted];
    });
  }

  /** Sets the classes that are named, where undefined removes one. */
  setInventories(uuid: string, wanted: Readonly<Record<string, Inventory | undefined>>): Promise<void> {
    return this.#rewrite(`/resource_providers/${uuid}/inventories`, 'inventories', (inventories) =>
      Object.fromEntries(
        Object.entries({ ...inventories, ...wanted }).filter(
          (entry): entry is [string, Inventory] => entry[1] !== undefined,
        ),
      ),
    );
  }

  /** Nova takes a segment's aggregates for the places where it can be reached, so there is only the one. */
  setAggregate(uuid: string, aggregate: string): Promise<void> {
    return this.#rewrite(`/resource_providers/${uuid}/aggregates`, 'aggregates', () => [aggregate]);
  }

  changeAllocations(consumer: string, change: (held: Allocations) => Promise<Allocations>): Promise<void> {
    return this.#rewrite(`/allocations/${encodeURIComponent(consumer)}`, 'allocations', change);
  }

  /** Writes even what is there already. That raises the generation, so a writer who is about to shrink it looks again. */
  claimAllocations(consumer: string, change: (held: Allocations) => Allocations): Promise<void> {
    return this.#rewrite(`/allocations/${encodeURIComponent(consumer)}`, 'allocations', change, { always: true });
  }

  /** The rest of the document goes back as it came, generation included. If that is stale, it starts again. */
  async #rewrite<Key extends keyof Contents>(
    path: string,
    key: Key,
    change: (content: Contents[Key]) => Contents[Key] | Promise<Contents[Key]>,
    { always = false } = {},
  ): Promise<void> {
    for (let attempt = 1; ; attempt++) {
      const document = documentWith(key, `GET ${path}`, await this.#send('GET', path)) as Pick<Contents, Key>;
      const content = await change(document[key]);
      if (!always && isDeepStrictEqual(comparable(content), comparable(document[key]))) return;
      const reply = await this.#send('PUT', path, { ...document, [key]: content });
      if (!lostRace(reply)) {
        accepted(`PUT ${path}`, reply);
        return;
      }
      if (attempt === CONFLICT_ATTEMPTS) throw new Refused(`PUT ${path} kept losing to other writers`);
    }
  }

  async #call(method: Method, path: string): Promise<unknown> {
    return accepted(`${method} ${path}`, await this.#send(method, path));
  }

  #send(method: Method, path: string, body?: unknown): Promise<ServiceReply> {
    return this.session.request(method, path, { body, headers: HEADERS });
  }
}
