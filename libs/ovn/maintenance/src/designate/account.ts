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
  project_id: string;
}

/** A change that would be refused again. `reason` is Designate's type of error, or one like it. */
export class Refusal extends Error {
  constructor(
    readonly reason: string,
    message: string,
  ) {
    super(message);
  }
}

function errorIn({ status, body }: ServiceReply): Refusal {
  const { type = 'unknown', message = type } = (body ?? {}) as { type?: string; message?: string };
  return new Refusal(type, `it answered ${status} (${message})`);
}

/**
 * Designate's v2 API as one project sees it: its own zones, and those shared with it. A user's token would expire in the
 * outbox, so the service's account acts for the project. Without one it acts for itself.
 */
export class Account {
  readonly #headers: Record<string, string>;

  constructor(
    private readonly session: ServiceSession,
    private readonly projectId?: string,
  ) {
    this.#headers = {
      'x-designate-edit-managed-records': 'true',
      ...(projectId !== undefined && { 'x-auth-sudo-project-id': projectId }),
    };
  }

  /** Searches are by a whole name, so the answer is never longer than a page. */
  async zone(name: string): Promise<Zone | undefined> {
    const reply = await this.#send('GET', `?${new URLSearchParams({ name }).toString()}`);
    // Every account may list zones, so the fault is in the configuration, and the change can wait for its repair.
    if (reply.status !== 200) throw new Unavailable('Designate', `${errorIn(reply).message}; check [designate]`);
    const zones = (reply.body as { zones: Zone[] }).zones.filter((zone) => zone.name.toLowerCase() === name);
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
    return (accepted(reply) as { recordsets: RecordSet[] }).recordsets.find((set) => set.name.toLowerCase() === name);
  }

  /** Designate would let the service's account change anything in a shared zone; the project itself could not. */
  mayChange(zone: Zone, set: RecordSet): boolean {
    return this.projectId === undefined || [zone.project_id, set.project_id].includes(this.projectId);
  }

  async create(zone: Zone, set: Pick<RecordSet, 'name' | 'type' | 'records'>): Promise<void> {
    accepted(await this.#send('POST', `/${zone.id}/recordsets`, set));
  }

  /** A set left with no records is deleted. */
  async change(zone: Zone, { id }: RecordSet, records: readonly string[]): Promise<void> {
    const path = `/${zone.id}/recordsets/${id}`;
    const reply = await (records.length > 0 ? this.#send('PUT', path, { records }) : this.#send('DELETE', path));
    if (records.length > 0 || reply.status !== 404) accepted(reply);
  }

  #send(method: 'GET' | 'POST' | 'PUT' | 'DELETE', path: string, body?: object): Promise<ServiceReply> {
    return this.session.request(method, `/v2/zones${path}`, { body, headers: this.#headers });
  }
}

function accepted(reply: ServiceReply): unknown {
  if (reply.status >= 300) throw errorIn(reply);
  return reply.body;
}
