import type { ServiceReply, ServiceSession } from '@deuteron/platform/identity';
import { Unavailable } from '@deuteron/platform/runtime';

export interface Zone {
  id: string;
  name: string;
  project_id: string;
}

export interface RecordSet {
  id: string;
  name: string;
  type: 'A' | 'AAAA' | 'PTR';
  records: string[];
  description?: string | null;
  project_id: string;
}

/** Designate is well, and refuses this change. `reason` is Designate's type of error, or one like it. */
export class Refusal extends Error {
  constructor(
    readonly reason: string,
    message: string,
  ) {
    super(message);
  }
}

/** Given in place of a project's id, to see the zones of all projects. */
export const ALL_PROJECTS = Symbol('all projects');

/** The fault is in the configuration, so the change can wait for its repair. */
function misconfigured({ status, body }: ServiceReply): Unavailable {
  const { type, message = type ?? 'not as Designate does' } = Object(body) as { type?: string; message?: string };
  return new Unavailable('Designate', `it answered ${status} (${message}); check [designate]`);
}

/** Designate names the type of each error. A reply without one, or for a path that it lacks, says nothing about the change. */
function errorIn(reply: ServiceReply): Refusal | Unavailable {
  const { type, message = type } = Object(reply.body) as { type?: string; message?: string };
  if (reply.status < 400 || type === undefined || type === 'not_found') return misconfigured(reply);
  return new Refusal(type, `Designate answered ${reply.status} (${message})`);
}

function listIn<Item>(key: string, reply: ServiceReply): Item[] {
  const list = (Object(reply.body) as Record<string, unknown>)[key];
  if (reply.status !== 200 || !Array.isArray(list)) throw misconfigured(reply);
  return list as Item[];
}

/**
 * Designate's v2 API as one project sees it: its own zones, and those shared with it. A user's token would expire in the
 * outbox, so the service's account acts for the project. Without one it acts for itself.
 */
export class Account {
  readonly #headers: Record<string, string>;

  constructor(
    private readonly session: ServiceSession,
    private readonly projectId?: string | typeof ALL_PROJECTS,
  ) {
    this.#headers = {
      'x-designate-edit-managed-records': 'true',
      ...(typeof projectId === 'string' && { 'x-auth-sudo-project-id': projectId }),
      ...(projectId === ALL_PROJECTS && { 'x-auth-all-projects': 'true' }),
    };
  }

  /** Searches are by a whole name, so the answer is never longer than a page. */
  async zones(name: string): Promise<Zone[]> {
    const reply = await this.#send('GET', `?${new URLSearchParams({ name }).toString()}`);
    return listIn<Zone>('zones', reply).filter((zone) => zone.name.toLowerCase() === name);
  }

  async zone(name: string): Promise<Zone | undefined> {
    const zones = await this.zones(name);
    return zones.find(({ project_id }) => project_id === this.projectId) ?? zones[0];
  }

  async createZone(name: string, email: string): Promise<Zone> {
    const reply = await this.#send('POST', '', {
      name,
      email,
      description: 'Reverse lookups of ports and floating IPs.',
    });
    const zone = reply.status === 409 ? await this.zone(name) : undefined;
    return zone ?? (accepted(reply) as Zone);
  }

  async recordSet(zone: Zone, name: string, type: RecordSet['type']): Promise<RecordSet | undefined> {
    const reply = await this.#send('GET', `/${zone.id}/recordsets?${new URLSearchParams({ name, type }).toString()}`);
    accepted(reply);
    return listIn<RecordSet>('recordsets', reply).find((set) => set.name.toLowerCase() === name);
  }

  /** Designate would let the service's account change anything in a shared zone; the project itself could not. */
  mayChange(zone: Zone, set: RecordSet): boolean {
    return typeof this.projectId !== 'string' || [zone.project_id, set.project_id].includes(this.projectId);
  }

  async create(zone: Zone, set: Pick<RecordSet, 'name' | 'type' | 'records' | 'description'>): Promise<void> {
    accepted(await this.#send('POST', `/${zone.id}/recordsets`, set));
  }

  /** A set left with no records is deleted. */
  async change(zone: Zone, { id }: RecordSet, records: readonly string[]): Promise<void> {
    const path = `/${zone.id}/recordsets/${id}`;
    const reply = await (records.length > 0 ? this.#send('PUT', path, { records }) : this.#send('DELETE', path));
    const isGone = reply.status === 404 && errorIn(reply) instanceof Refusal;
    if (records.length > 0 || !isGone) accepted(reply);
  }

  #send(method: 'GET' | 'POST' | 'PUT' | 'DELETE', path: string, body?: object): Promise<ServiceReply> {
    return this.session.request(method, `/v2/zones${path}`, { body, headers: this.#headers });
  }
}

function accepted(reply: ServiceReply): unknown {
  if (reply.status >= 300) throw errorIn(reply);
  return reply.body;
}
