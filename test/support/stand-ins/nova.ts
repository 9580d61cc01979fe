import type { Keystone } from './keystone.ts';
import { type Answer, type Request, StandIn } from './stand-in.ts';

export interface NovaEvent {
  name: string;
  server_uuid: string;
  /** The port's id. */
  tag?: string;
  status?: string;
}

/** Takes external events as Nova's API does, and keeps them. */
export class Nova extends StandIn {
  /** The accepted events, in order of arrival. */
  readonly events: NovaEvent[] = [];
  /** The code with which a server's events are refused: 404 when Nova does not know it, 422 when it has no host. */
  readonly refusals = new Map<string, number>();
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
    if (method !== 'POST' || path !== '/v2.1/os-server-external-events') return { status: 404 };
    const events = body.events.map((event: NovaEvent) => {
      const code = this.refusals.get(event.server_uuid);
      if (code) return { ...event, status: 'failed', code };
      this.events.push(event);
      return { status: 'completed', ...event, code: 200 };
    });
    return { status: events.every(({ code }) => code === 200) ? 200 : 207, body: { events } };
  }
}
