import { randomUUID } from 'node:crypto';
import type { Keystone } from './keystone.ts';
import { type Answer, type Request, StandIn } from './stand-in.ts';

export interface NovaEvent {
  name: string;
  server_uuid: string;
  /** The port's id. */
  tag?: string;
  status?: string;
}

/** Takes external events and host aggregates as Nova's API does, and keeps them. */
export class Nova extends StandIn {
  /** The accepted events, in order of arrival. */
  readonly events: NovaEvent[] = [];
  /** The code with which a server's events are refused: 404 when Nova does not know it, 422 when it has no host. */
  readonly refusals = new Map<string, number>();
  /** The answer to any request that has an event of the server, as when its cell is down. */
  readonly failures = new Map<string, Answer>();
  aggregates: { id: number; uuid: string; name: string; hosts: string[] }[] = [];
  /** The hosts that have no compute service, and so cannot join an aggregate. */
  readonly unknownHosts = new Set<string>();
  readonly #keystone: Keystone;

  constructor(keystone: Keystone) {
    super();
    this.#keystone = keystone;
  }

  get url(): string {
    return `${this.origin}/v2.1`;
  }

  eventsFor(port: { id: string }): NovaEvent[] {
    return this.events.filter(({ tag }) => tag === port.id);
  }

  eventNamesFor(port: { id: string }): string[] {
    return this.eventsFor(port).map(({ name }) => name);
  }

  protected answer({ method, path, headers, body }: Request): Answer {
    if (!this.#keystone.isValid(headers['x-auth-token'])) return { status: 401 };
    if (path.startsWith('/v2.1/os-aggregates')) return this.#answerOfAggregates(method, path.split('/')[3], body);
    if (method !== 'POST' || path !== '/v2.1/os-server-external-events') return { status: 404 };
    const failing = body.events.find(({ server_uuid }) => this.failures.has(server_uuid));
    if (failing) return this.failures.get(failing.server_uuid);
    const events = body.events.map((event: NovaEvent) => {
      const code = this.refusals.get(event.server_uuid);
      if (code) return { ...event, status: 'failed', code };
      this.events.push(event);
      return { status: 'completed', ...event, code: 200 };
    });
    return { status: events.every(({ code }) => code === 200) ? 200 : 207, body: { events } };
  }

  #answerOfAggregates(method: string, id: string | undefined, body): Answer {
    if (method === 'GET') return { status: 200, body: { aggregates: this.aggregates } };
    if (id === undefined) {
      const aggregate = { id: this.requests.length, uuid: randomUUID(), name: body.aggregate.name };
      if (this.aggregates.some(({ name }) => name === aggregate.name)) return { status: 409 };
      this.aggregates.push({ ...aggregate, hosts: [] });
      return { status: 200, body: { aggregate } };
    }
    const aggregate = this.aggregates.find((each) => each.id === Number(id));
    if (!aggregate || this.unknownHosts.has(body?.add_host?.host)) return { status: 404 };
    if (method === 'DELETE') {
      if (aggregate.hosts.length > 0) return { status: 400 };
      this.aggregates = this.aggregates.filter((each) => each !== aggregate);
    } else if (body.add_host) {
      if (aggregate.hosts.includes(body.add_host.host)) return { status: 409 };
      aggregate.hosts.push(body.add_host.host);
    } else {
      aggregate.hosts = aggregate.hosts.filter((host) => host !== body.remove_host.host);
    }
    return { status: 200, body: { aggregate } };
  }
}
