import { randomUUID } from 'node:crypto';
import { type Answer, type Request, StandIn } from './stand-in.ts';

const OWN_PROJECT = 'service';

interface RecordSet {
  id: string;
  name: string;
  type: string;
  records: string[];
  description?: string;
  project_id: string;
}

interface Zone {
  id: string;
  name: string;
  project_id: string;
  email?: string;
  sharedWith: string[];
  sets: RecordSet[];
}

const refusal = (code: number, type: string): Answer => ({ status: code, body: { code, type } });

/** Keeps zones and record sets as Designate's v2 API does for an administrator, who may act for another project. */
export class Designate extends StandIn {
  readonly zones: Zone[] = [];
  /** How many record sets a zone may have. */
  quota = 500;
  /** What something in front of Designate answers in its place, for the requests that it does not pass on. */
  intercept?: (request: Request) => Answer | undefined;

  addZone(name: string, project_id: string, sharedWith: string[] = []): Zone {
    const zone = { id: randomUUID(), name, project_id, sharedWith, sets: [] };
    this.zones.push(zone);
    return zone;
  }

  /** A zone's records, by `<name> <type>`. */
  recordsIn(name: string): Record<string, string[]> | undefined {
    const sets = this.zones.find((zone) => zone.name === name)?.sets;
    return sets && Object.fromEntries(sets.map((set) => [`${set.name} ${set.type}`, set.records.toSorted()]));
  }

  protected answer(request: Request): Answer {
    const { method, path, query, headers, body } = request;
    const intercepted = this.intercept?.(request);
    if (intercepted) return intercepted;
    if (!headers['x-auth-token']) return { status: 401 };
    const [matched, zoneId, setId] = /^\/v2\/zones(?:\/([^/]+)\/recordsets(?:\/([^/]+))?)?$/.exec(path) ?? [];
    if (!matched) return refusal(404, 'not_found');
    const project = String(headers['x-auth-sudo-project-id'] ?? OWN_PROJECT);
    const seesAll = headers['x-auth-all-projects'] === 'true';
    const visible = this.zones.filter((zone) => seesAll || [zone.project_id, ...zone.sharedWith].includes(project));
    if (zoneId) {
      const zone = visible.find(({ id }) => id === zoneId);
      return zone ? this.#answerIn(zone, setId, project, request) : refusal(404, 'zone_not_found');
    }
    if (method === 'GET') return { status: 200, body: { zones: visible.filter(({ name }) => name === query.name) } };
    if (this.zones.some(({ name }) => name === body.name)) return refusal(409, 'duplicate_zone');
    return { status: 202, body: Object.assign(this.addZone(body.name, project), { email: body.email }) };
  }

  #answerIn(zone: Zone, setId: string | undefined, project_id: string, { method, query, body }: Request): Answer {
    const like = (wanted) => zone.sets.filter(({ name, type }) => name === wanted.name && type === wanted.type);
    if (method === 'GET') return { status: 200, body: { recordsets: like(query) } };
    if (method === 'POST') {
      if (!`.${body.name}`.endsWith(`.${zone.name}`)) return refusal(400, 'invalid_recordset_location');
      if (zone.sets.length >= this.quota) return refusal(413, 'over_quota');
      if (like(body).length > 0) return refusal(409, 'duplicate_recordset');
      zone.sets.push({ id: randomUUID(), project_id, ...body });
      return { status: 202, body: zone.sets.at(-1) };
    }
    const set = zone.sets.find(({ id }) => id === setId);
    if (!set) return refusal(404, 'recordset_not_found');
    if (method === 'PUT') set.records = body.records;
    else zone.sets = zone.sets.filter((each) => each !== set);
    return { status: 202, body: set };
  }
}
