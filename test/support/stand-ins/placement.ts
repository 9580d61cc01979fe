import { randomUUID } from 'node:crypto';
import { type Answer, type Request, StandIn } from './stand-in.ts';

interface Provider {
  uuid: string;
  name: string;
  parent_provider_uuid?: string;
  generation: number;
  inventories: Record<string, { total: number; reserved: number }>;
  traits: string[];
  aggregates: string[];
}

type Allocations = Record<string, { resources: Record<string, number> }>;

const refusal = (status: number, detail: string, code = 'placement.undefined_code'): Answer => ({
  status,
  body: { errors: [{ status, code, detail }] },
});
const STALE = refusal(409, 'the generation has changed', 'placement.concurrent_update');

/** Keeps providers and allocations as Placement's API does at version 1.28, with generations and capacities. */
export class Placement extends StandIn {
  providers: Provider[] = [];
  readonly consumers = new Map<string, { generation: number; allocations: Allocations }>();
  /** How many of the next writes find that someone else wrote first. */
  races = 0;
  readonly #traits = new Set<string>();

  add(provider: { name: string; uuid?: string }): Provider {
    const added = { uuid: randomUUID(), generation: 0, inventories: {}, traits: [], aggregates: [], ...provider };
    this.providers.push(added);
    return added;
  }

  named(name: string): Provider | undefined {
    return this.providers.find((provider) => provider.name === name);
  }

  protected answer({ method, path, query, headers, body }: Request): Answer {
    if (headers['openstack-api-version'] !== 'placement 1.28') return refusal(406, 'unexpected version');
    const [, collection, id, part] = path.split('/');
    if (collection === 'allocations') return method === 'GET' ? this.#allocationsOf(id) : this.#allocate(id, body);
    if (collection === 'traits') return { status: this.#traits.add(id) && 201 };
    if (id === undefined) return method === 'GET' ? this.#list(query) : this.#create(body);
    const provider = this.providers.find(({ uuid }) => uuid === id);
    if (!provider) return refusal(404, 'no such provider');
    if (method === 'DELETE') return this.#delete(provider);
    if (method === 'PUT') {
      if (this.#losesRace(provider) || body.resource_provider_generation !== provider.generation) return STALE;
      if (body.traits?.some((trait) => !this.#traits.has(trait) && !provider.traits.includes(trait)))
        return refusal(400, 'no such trait');
      Object.assign(provider, { [part]: body[part], generation: provider.generation + 1 });
    }
    return { status: 200, body: { [part]: provider[part], resource_provider_generation: provider.generation } };
  }

  #losesRace(written: { generation: number }): boolean {
    if (this.races === 0) return false;
    this.races -= 1;
    written.generation += 1;
    return true;
  }

  #rootOf(id: string): string {
    const parent = this.providers.find(({ uuid }) => uuid === id)?.parent_provider_uuid;
    return parent ? this.#rootOf(parent) : id;
  }

  #list({ in_tree, ...equal }: Request['query']): Answer {
    const resource_providers = this.providers
      .filter((provider) => Object.entries(equal).every(([key, value]) => provider[key] === value))
      .filter(({ uuid }) => !in_tree || this.#rootOf(uuid) === this.#rootOf(in_tree));
    return { status: 200, body: { resource_providers } };
  }

  #create(provider): Answer {
    if (this.providers.some(({ uuid, name }) => uuid === provider.uuid || name === provider.name))
      return refusal(409, 'it exists already', 'placement.duplicate_name');
    return { status: 200, body: this.add(provider) };
  }

  #delete(provider: Provider): Answer {
    if (this.consumers.values().some(({ allocations }) => provider.uuid in allocations))
      return refusal(409, 'it has allocations', 'placement.resource_provider.inuse');
    this.providers = this.providers.filter((each) => each !== provider);
    return { status: 204 };
  }

  #allocationsOf(id: string): Answer {
    const { allocations = {}, generation } = this.consumers.get(id) ?? {};
    return { status: 200, body: { allocations, consumer_generation: generation } };
  }

  #allocate(id: string, { allocations, consumer_generation }): Answer {
    const consumer = this.consumers.get(id);
    if (this.#losesRace(consumer) || consumer_generation !== consumer.generation) return STALE;
    const others = [...this.consumers.values()].filter((each) => each !== consumer);
    const used = (uuid: string, name: string) =>
      others.reduce((sum, other) => sum + (other.allocations[uuid]?.resources[name] ?? 0), 0);
    const fits = this.providers.every(({ uuid, inventories }) =>
      Object.entries(allocations[uuid]?.resources ?? {}).every(
        ([name, amount]) => amount + used(uuid, name) <= inventories[name]?.total,
      ),
    );
    if (!fits) return refusal(409, 'it would exceed the capacity');
    this.consumers.set(id, { allocations, generation: consumer.generation + 1 });
    return { status: 204 };
  }
}
